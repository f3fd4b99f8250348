/** The constants of the OpenCL C API, grouped by their C type. */

export * from "./error-codes.js";
export const CL_NAME_VERSION_MAX_NAME_SIZE = 64;

// cl_bool
export const CL_FALSE = 0;
export const CL_TRUE = 1;
export const CL_BLOCKING = CL_TRUE;
export const CL_NON_BLOCKING = CL_FALSE;

// cl_platform_info
export const CL_PLATFORM_PROFILE = 0x0900;
export const CL_PLATFORM_VERSION = 0x0901;
export const CL_PLATFORM_NAME = 0x0902;
export const CL_PLATFORM_VENDOR = 0x0903;
export const CL_PLATFORM_EXTENSIONS = 0x0904;
export const CL_PLATFORM_HOST_TIMER_RESOLUTION = 0x0905;
export const CL_PLATFORM_NUMERIC_VERSION = 0x0906;
export const CL_PLATFORM_EXTENSIONS_WITH_VERSION = 0x0907;

// cl_device_type
export const CL_DEVICE_TYPE_DEFAULT = 1 << 0;
export const CL_DEVICE_TYPE_CPU = 1 << 1;
export const CL_DEVICE_TYPE_GPU = 1 << 2;
export const CL_DEVICE_TYPE_ACCELERATOR = 1 << 3;
export const CL_DEVICE_TYPE_CUSTOM = 1 << 4;
export const CL_DEVICE_TYPE_ALL = 0xffffffff;

// cl_device_info
export const CL_DEVICE_TYPE = 0x1000;
export const CL_DEVICE_VENDOR_ID = 0x1001;
export const CL_DEVICE_MAX_COMPUTE_UNITS = 0x1002;
export const CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS = 0x1003;
export const CL_DEVICE_MAX_WORK_GROUP_SIZE = 0x1004;
export const CL_DEVICE_MAX_WORK_ITEM_SIZES = 0x1005;
export const CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR = 0x1006;
export const CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT = 0x1007;
export const CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT = 0x1008;
export const CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG = 0x1009;
export const CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT = 0x100a;
export const CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE = 0x100b;
export const CL_DEVICE_MAX_CLOCK_FREQUENCY = 0x100c;
export const CL_DEVICE_ADDRESS_BITS = 0x100d;
export const CL_DEVICE_MAX_READ_IMAGE_ARGS = 0x100e;
export const CL_DEVICE_MAX_WRITE_IMAGE_ARGS = 0x100f;
export const CL_DEVICE_MAX_MEM_ALLOC_SIZE = 0x1010;
export const CL_DEVICE_IMAGE2D_MAX_WIDTH = 0x1011;
export const CL_DEVICE_IMAGE2D_MAX_HEIGHT = 0x1012;
export const CL_DEVICE_IMAGE3D_MAX_WIDTH = 0x1013;
export const CL_DEVICE_IMAGE3D_MAX_HEIGHT = 0x1014;
export const CL_DEVICE_IMAGE3D_MAX_DEPTH = 0x1015;
export const CL_DEVICE_IMAGE_SUPPORT = 0x1016;
export const CL_DEVICE_MAX_PARAMETER_SIZE = 0x1017;
export const CL_DEVICE_MAX_SAMPLERS = 0x1018;
export const CL_DEVICE_MEM_BASE_ADDR_ALIGN = 0x1019;
export const CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE = 0x101a;
export const CL_DEVICE_SINGLE_FP_CONFIG = 0x101b;
export const CL_DEVICE_GLOBAL_MEM_CACHE_TYPE = 0x101c;
export const CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE = 0x101d;
export const CL_DEVICE_GLOBAL_MEM_CACHE_SIZE = 0x101e;
export const CL_DEVICE_GLOBAL_MEM_SIZE = 0x101f;
export const CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE = 0x1020;
export const CL_DEVICE_MAX_CONSTANT_ARGS = 0x1021;
export const CL_DEVICE_LOCAL_MEM_TYPE = 0x1022;
export const CL_DEVICE_LOCAL_MEM_SIZE = 0x1023;
export const CL_DEVICE_ERROR_CORRECTION_SUPPORT = 0x1024;
export const CL_DEVICE_PROFILING_TIMER_RESOLUTION = 0x1025;
export const CL_DEVICE_ENDIAN_LITTLE = 0x1026;
export const CL_DEVICE_AVAILABLE = 0x1027;
export const CL_DEVICE_COMPILER_AVAILABLE = 0x1028;
export const CL_DEVICE_EXECUTION_CAPABILITIES = 0x1029;
export const CL_DEVICE_QUEUE_PROPERTIES = 0x102a;
export const CL_DEVICE_QUEUE_ON_HOST_PROPERTIES = 0x102a;
export const CL_DEVICE_NAME = 0x102b;
export const CL_DEVICE_VENDOR = 0x102c;
export const CL_DRIVER_VERSION = 0x102d;
export const CL_DEVICE_PROFILE = 0x102e;
export const CL_DEVICE_VERSION = 0x102f;
export const CL_DEVICE_EXTENSIONS = 0x1030;
export const CL_DEVICE_PLATFORM = 0x1031;
export const CL_DEVICE_DOUBLE_FP_CONFIG = 0x1032;
export const CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF = 0x1034;
export const CL_DEVICE_HOST_UNIFIED_MEMORY = 0x1035;
export const CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR = 0x1036;
export const CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT = 0x1037;
export const CL_DEVICE_NATIVE_VECTOR_WIDTH_INT = 0x1038;
export const CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG = 0x1039;
export const CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT = 0x103a;
export const CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE = 0x103b;
export const CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF = 0x103c;
export const CL_DEVICE_OPENCL_C_VERSION = 0x103d;
export const CL_DEVICE_LINKER_AVAILABLE = 0x103e;
export const CL_DEVICE_BUILT_IN_KERNELS = 0x103f;
export const CL_DEVICE_IMAGE_MAX_BUFFER_SIZE = 0x1040;
export const CL_DEVICE_IMAGE_MAX_ARRAY_SIZE = 0x1041;
export const CL_DEVICE_PARENT_DEVICE = 0x1042;
export const CL_DEVICE_PARTITION_MAX_SUB_DEVICES = 0x1043;
export const CL_DEVICE_PARTITION_PROPERTIES = 0x1044;
export const CL_DEVICE_PARTITION_AFFINITY_DOMAIN = 0x1045;
export const CL_DEVICE_PARTITION_TYPE = 0x1046;
export const CL_DEVICE_REFERENCE_COUNT = 0x1047;
export const CL_DEVICE_PREFERRED_INTEROP_USER_SYNC = 0x1048;
export const CL_DEVICE_PRINTF_BUFFER_SIZE = 0x1049;
export const CL_DEVICE_IMAGE_PITCH_ALIGNMENT = 0x104a;
export const CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT = 0x104b;
export const CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS = 0x104c;
export const CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE = 0x104d;
export const CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES = 0x104e;
export const CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE = 0x104f;
export const CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE = 0x1050;
export const CL_DEVICE_MAX_ON_DEVICE_QUEUES = 0x1051;
export const CL_DEVICE_MAX_ON_DEVICE_EVENTS = 0x1052;
export const CL_DEVICE_SVM_CAPABILITIES = 0x1053;
export const CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE = 0x1054;
export const CL_DEVICE_MAX_PIPE_ARGS = 0x1055;
export const CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS = 0x1056;
export const CL_DEVICE_PIPE_MAX_PACKET_SIZE = 0x1057;
export const CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT = 0x1058;
export const CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT = 0x1059;
export const CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT = 0x105a;
export const CL_DEVICE_IL_VERSION = 0x105b;
export const CL_DEVICE_MAX_NUM_SUB_GROUPS = 0x105c;
export const CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS = 0x105d;
export const CL_DEVICE_NUMERIC_VERSION = 0x105e;
export const CL_DEVICE_EXTENSIONS_WITH_VERSION = 0x1060;
export const CL_DEVICE_ILS_WITH_VERSION = 0x1061;
export const CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION = 0x1062;
export const CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES = 0x1063;
export const CL_DEVICE_ATOMIC_FENCE_CAPABILITIES = 0x1064;
export const CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT = 0x1065;
export const CL_DEVICE_OPENCL_C_ALL_VERSIONS = 0x1066;
export const CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE = 0x1067;
export const CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT = 0x1068;
export const CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT = 0x1069;
export const CL_DEVICE_OPENCL_C_FEATURES = 0x106f;
export const CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES = 0x1070;
export const CL_DEVICE_PIPE_SUPPORT = 0x1071;
export const CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED = 0x1072;
export const CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS_KHR = 0x12b9;
export const CL_DEVICE_SPIRV_EXTENSIONS_KHR = 0x12ba;
export const CL_DEVICE_SPIRV_CAPABILITIES_KHR = 0x12bb;
export const CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT = 0x4230;

// cl_device_fp_config
export const CL_FP_DENORM = 1 << 0;
export const CL_FP_INF_NAN = 1 << 1;
export const CL_FP_ROUND_TO_NEAREST = 1 << 2;
export const CL_FP_ROUND_TO_ZERO = 1 << 3;
export const CL_FP_ROUND_TO_INF = 1 << 4;
export const CL_FP_FMA = 1 << 5;
export const CL_FP_SOFT_FLOAT = 1 << 6;
export const CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT = 1 << 7;

// cl_device_mem_cache_type
export const CL_NONE = 0x0;
export const CL_READ_ONLY_CACHE = 0x1;
export const CL_READ_WRITE_CACHE = 0x2;

// cl_device_local_mem_type
export const CL_LOCAL = 0x1;
export const CL_GLOBAL = 0x2;

// cl_device_exec_capabilities
export const CL_EXEC_KERNEL = 1 << 0;
export const CL_EXEC_NATIVE_KERNEL = 1 << 1;

// cl_command_queue_properties
export const CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE = 1 << 0;
export const CL_QUEUE_PROFILING_ENABLE = 1 << 1;
export const CL_QUEUE_ON_DEVICE = 1 << 2;
export const CL_QUEUE_ON_DEVICE_DEFAULT = 1 << 3;

// cl_context_info
export const CL_CONTEXT_REFERENCE_COUNT = 0x1080;
export const CL_CONTEXT_DEVICES = 0x1081;
export const CL_CONTEXT_PROPERTIES = 0x1082;
export const CL_CONTEXT_NUM_DEVICES = 0x1083;

// cl_context_properties
export const CL_CONTEXT_PLATFORM = 0x1084;
export const CL_CONTEXT_INTEROP_USER_SYNC = 0x1085;

// cl_device_partition_property
export const CL_DEVICE_PARTITION_EQUALLY = 0x1086;
export const CL_DEVICE_PARTITION_BY_COUNTS = 0x1087;
export const CL_DEVICE_PARTITION_BY_COUNTS_LIST_END = 0x0;
export const CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN = 0x1088;

// cl_device_affinity_domain
export const CL_DEVICE_AFFINITY_DOMAIN_NUMA = 1 << 0;
export const CL_DEVICE_AFFINITY_DOMAIN_L4_CACHE = 1 << 1;
export const CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE = 1 << 2;
export const CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE = 1 << 3;
export const CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE = 1 << 4;
export const CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE = 1 << 5;

// cl_device_svm_capabilities
export const CL_DEVICE_SVM_COARSE_GRAIN_BUFFER = 1 << 0;
export const CL_DEVICE_SVM_FINE_GRAIN_BUFFER = 1 << 1;
export const CL_DEVICE_SVM_FINE_GRAIN_SYSTEM = 1 << 2;
export const CL_DEVICE_SVM_ATOMICS = 1 << 3;

// cl_command_queue_info
export const CL_QUEUE_CONTEXT = 0x1090;
export const CL_QUEUE_DEVICE = 0x1091;
export const CL_QUEUE_REFERENCE_COUNT = 0x1092;
export const CL_QUEUE_PROPERTIES = 0x1093;
export const CL_QUEUE_SIZE = 0x1094;
export const CL_QUEUE_DEVICE_DEFAULT = 0x1095;
export const CL_QUEUE_PROPERTIES_ARRAY = 0x1098;

// cl_mem_flags
export const CL_MEM_READ_WRITE = 1 << 0;
export const CL_MEM_WRITE_ONLY = 1 << 1;
export const CL_MEM_READ_ONLY = 1 << 2;
export const CL_MEM_USE_HOST_PTR = 1 << 3;
export const CL_MEM_ALLOC_HOST_PTR = 1 << 4;
export const CL_MEM_COPY_HOST_PTR = 1 << 5;
export const CL_MEM_HOST_WRITE_ONLY = 1 << 7;
export const CL_MEM_HOST_READ_ONLY = 1 << 8;
export const CL_MEM_HOST_NO_ACCESS = 1 << 9;
export const CL_MEM_SVM_FINE_GRAIN_BUFFER = 1 << 10;
export const CL_MEM_SVM_ATOMICS = 1 << 11;
export const CL_MEM_KERNEL_READ_AND_WRITE = 1 << 12;

// cl_mem_migration_flags
export const CL_MIGRATE_MEM_OBJECT_HOST = 1 << 0;
export const CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED = 1 << 1;

// cl_channel_order
export const CL_R = 0x10b0;
export const CL_A = 0x10b1;
export const CL_RG = 0x10b2;
export const CL_RA = 0x10b3;
export const CL_RGB = 0x10b4;
export const CL_RGBA = 0x10b5;
export const CL_BGRA = 0x10b6;
export const CL_ARGB = 0x10b7;
export const CL_INTENSITY = 0x10b8;
export const CL_LUMINANCE = 0x10b9;
export const CL_Rx = 0x10ba;
export const CL_RGx = 0x10bb;
export const CL_RGBx = 0x10bc;
export const CL_DEPTH = 0x10bd;
export const CL_sRGB = 0x10bf;
export const CL_sRGBx = 0x10c0;
export const CL_sRGBA = 0x10c1;
export const CL_sBGRA = 0x10c2;
export const CL_ABGR = 0x10c3;

// cl_channel_type
export const CL_SNORM_INT8 = 0x10d0;
export const CL_SNORM_INT16 = 0x10d1;
export const CL_UNORM_INT8 = 0x10d2;
export const CL_UNORM_INT16 = 0x10d3;
export const CL_UNORM_SHORT_565 = 0x10d4;
export const CL_UNORM_SHORT_555 = 0x10d5;
export const CL_UNORM_INT_101010 = 0x10d6;
export const CL_SIGNED_INT8 = 0x10d7;
export const CL_SIGNED_INT16 = 0x10d8;
export const CL_SIGNED_INT32 = 0x10d9;
export const CL_UNSIGNED_INT8 = 0x10da;
export const CL_UNSIGNED_INT16 = 0x10db;
export const CL_UNSIGNED_INT32 = 0x10dc;
export const CL_HALF_FLOAT = 0x10dd;
export const CL_FLOAT = 0x10de;
export const CL_UNORM_INT_101010_2 = 0x10e0;

// cl_mem_object_type
export const CL_MEM_OBJECT_BUFFER = 0x10f0;
export const CL_MEM_OBJECT_IMAGE2D = 0x10f1;
export const CL_MEM_OBJECT_IMAGE3D = 0x10f2;
export const CL_MEM_OBJECT_IMAGE2D_ARRAY = 0x10f3;
export const CL_MEM_OBJECT_IMAGE1D = 0x10f4;
export const CL_MEM_OBJECT_IMAGE1D_ARRAY = 0x10f5;
export const CL_MEM_OBJECT_IMAGE1D_BUFFER = 0x10f6;
export const CL_MEM_OBJECT_PIPE = 0x10f7;

// cl_mem_info
export const CL_MEM_TYPE = 0x1100;
export const CL_MEM_FLAGS = 0x1101;
export const CL_MEM_SIZE = 0x1102;
export const CL_MEM_HOST_PTR = 0x1103;
export const CL_MEM_MAP_COUNT = 0x1104;
export const CL_MEM_REFERENCE_COUNT = 0x1105;
export const CL_MEM_CONTEXT = 0x1106;
export const CL_MEM_ASSOCIATED_MEMOBJECT = 0x1107;
export const CL_MEM_OFFSET = 0x1108;
export const CL_MEM_USES_SVM_POINTER = 0x1109;
export const CL_MEM_PROPERTIES = 0x110a;

// cl_image_info
export const CL_IMAGE_FORMAT = 0x1110;
export const CL_IMAGE_ELEMENT_SIZE = 0x1111;
export const CL_IMAGE_ROW_PITCH = 0x1112;
export const CL_IMAGE_SLICE_PITCH = 0x1113;
export const CL_IMAGE_WIDTH = 0x1114;
export const CL_IMAGE_HEIGHT = 0x1115;
export const CL_IMAGE_DEPTH = 0x1116;
export const CL_IMAGE_ARRAY_SIZE = 0x1117;
export const CL_IMAGE_BUFFER = 0x1118;
export const CL_IMAGE_NUM_MIP_LEVELS = 0x1119;
export const CL_IMAGE_NUM_SAMPLES = 0x111a;

// cl_pipe_info
export const CL_PIPE_PACKET_SIZE = 0x1120;
export const CL_PIPE_MAX_PACKETS = 0x1121;
export const CL_PIPE_PROPERTIES = 0x1122;

// cl_addressing_mode
export const CL_ADDRESS_NONE = 0x1130;
export const CL_ADDRESS_CLAMP_TO_EDGE = 0x1131;
export const CL_ADDRESS_CLAMP = 0x1132;
export const CL_ADDRESS_REPEAT = 0x1133;
export const CL_ADDRESS_MIRRORED_REPEAT = 0x1134;

// cl_filter_mode
export const CL_FILTER_NEAREST = 0x1140;
export const CL_FILTER_LINEAR = 0x1141;

// cl_sampler_info
export const CL_SAMPLER_REFERENCE_COUNT = 0x1150;
export const CL_SAMPLER_CONTEXT = 0x1151;
export const CL_SAMPLER_NORMALIZED_COORDS = 0x1152;
export const CL_SAMPLER_ADDRESSING_MODE = 0x1153;
export const CL_SAMPLER_FILTER_MODE = 0x1154;
export const CL_SAMPLER_MIP_FILTER_MODE = 0x1155;
export const CL_SAMPLER_LOD_MIN = 0x1156;
export const CL_SAMPLER_LOD_MAX = 0x1157;
export const CL_SAMPLER_PROPERTIES = 0x1158;

// cl_map_flags
export const CL_MAP_READ = 1 << 0;
export const CL_MAP_WRITE = 1 << 1;
export const CL_MAP_WRITE_INVALIDATE_REGION = 1 << 2;

// cl_program_info
export const CL_PROGRAM_REFERENCE_COUNT = 0x1160;
export const CL_PROGRAM_CONTEXT = 0x1161;
export const CL_PROGRAM_NUM_DEVICES = 0x1162;
export const CL_PROGRAM_DEVICES = 0x1163;
export const CL_PROGRAM_SOURCE = 0x1164;
export const CL_PROGRAM_BINARY_SIZES = 0x1165;
export const CL_PROGRAM_BINARIES = 0x1166;
export const CL_PROGRAM_NUM_KERNELS = 0x1167;
export const CL_PROGRAM_KERNEL_NAMES = 0x1168;
export const CL_PROGRAM_IL = 0x1169;
export const CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT = 0x116a;
export const CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT = 0x116b;

// cl_program_build_info
export const CL_PROGRAM_BUILD_STATUS = 0x1181;
export const CL_PROGRAM_BUILD_OPTIONS = 0x1182;
export const CL_PROGRAM_BUILD_LOG = 0x1183;
export const CL_PROGRAM_BINARY_TYPE = 0x1184;
export const CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE = 0x1185;

// cl_program_binary_type
export const CL_PROGRAM_BINARY_TYPE_NONE = 0x0;
export const CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT = 0x1;
export const CL_PROGRAM_BINARY_TYPE_LIBRARY = 0x2;
export const CL_PROGRAM_BINARY_TYPE_EXECUTABLE = 0x4;

// cl_build_status
export const CL_BUILD_SUCCESS = 0;
export const CL_BUILD_NONE = -1;
export const CL_BUILD_ERROR = -2;
export const CL_BUILD_IN_PROGRESS = -3;

// cl_kernel_info
export const CL_KERNEL_FUNCTION_NAME = 0x1190;
export const CL_KERNEL_NUM_ARGS = 0x1191;
export const CL_KERNEL_REFERENCE_COUNT = 0x1192;
export const CL_KERNEL_CONTEXT = 0x1193;
export const CL_KERNEL_PROGRAM = 0x1194;
export const CL_KERNEL_ATTRIBUTES = 0x1195;

// cl_kernel_arg_info
export const CL_KERNEL_ARG_ADDRESS_QUALIFIER = 0x1196;
export const CL_KERNEL_ARG_ACCESS_QUALIFIER = 0x1197;
export const CL_KERNEL_ARG_TYPE_NAME = 0x1198;
export const CL_KERNEL_ARG_TYPE_QUALIFIER = 0x1199;
export const CL_KERNEL_ARG_NAME = 0x119a;

// cl_kernel_arg_address_qualifier
export const CL_KERNEL_ARG_ADDRESS_GLOBAL = 0x119b;
export const CL_KERNEL_ARG_ADDRESS_LOCAL = 0x119c;
export const CL_KERNEL_ARG_ADDRESS_CONSTANT = 0x119d;
export const CL_KERNEL_ARG_ADDRESS_PRIVATE = 0x119e;

// cl_kernel_arg_access_qualifier
export const CL_KERNEL_ARG_ACCESS_READ_ONLY = 0x11a0;
export const CL_KERNEL_ARG_ACCESS_WRITE_ONLY = 0x11a1;
export const CL_KERNEL_ARG_ACCESS_READ_WRITE = 0x11a2;
export const CL_KERNEL_ARG_ACCESS_NONE = 0x11a3;

// cl_kernel_arg_type_qualifier
export const CL_KERNEL_ARG_TYPE_NONE = 0;
export const CL_KERNEL_ARG_TYPE_CONST = 1 << 0;
export const CL_KERNEL_ARG_TYPE_RESTRICT = 1 << 1;
export const CL_KERNEL_ARG_TYPE_VOLATILE = 1 << 2;
export const CL_KERNEL_ARG_TYPE_PIPE = 1 << 3;

// cl_kernel_work_group_info
export const CL_KERNEL_WORK_GROUP_SIZE = 0x11b0;
export const CL_KERNEL_COMPILE_WORK_GROUP_SIZE = 0x11b1;
export const CL_KERNEL_LOCAL_MEM_SIZE = 0x11b2;
export const CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE = 0x11b3;
export const CL_KERNEL_PRIVATE_MEM_SIZE = 0x11b4;
export const CL_KERNEL_GLOBAL_WORK_SIZE = 0x11b5;

// cl_kernel_sub_group_info
export const CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE = 0x2033;
export const CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE = 0x2034;
export const CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT = 0x11b8;
export const CL_KERNEL_MAX_NUM_SUB_GROUPS = 0x11b9;
export const CL_KERNEL_COMPILE_NUM_SUB_GROUPS = 0x11ba;

// cl_kernel_exec_info
export const CL_KERNEL_EXEC_INFO_SVM_PTRS = 0x11b6;
export const CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM = 0x11b7;

// cl_event_info
export const CL_EVENT_COMMAND_QUEUE = 0x11d0;
export const CL_EVENT_COMMAND_TYPE = 0x11d1;
export const CL_EVENT_REFERENCE_COUNT = 0x11d2;
export const CL_EVENT_COMMAND_EXECUTION_STATUS = 0x11d3;
export const CL_EVENT_CONTEXT = 0x11d4;

// cl_command_type
export const CL_COMMAND_NDRANGE_KERNEL = 0x11f0;
export const CL_COMMAND_TASK = 0x11f1;
export const CL_COMMAND_NATIVE_KERNEL = 0x11f2;
export const CL_COMMAND_READ_BUFFER = 0x11f3;
export const CL_COMMAND_WRITE_BUFFER = 0x11f4;
export const CL_COMMAND_COPY_BUFFER = 0x11f5;
export const CL_COMMAND_READ_IMAGE = 0x11f6;
export const CL_COMMAND_WRITE_IMAGE = 0x11f7;
export const CL_COMMAND_COPY_IMAGE = 0x11f8;
export const CL_COMMAND_COPY_IMAGE_TO_BUFFER = 0x11f9;
export const CL_COMMAND_COPY_BUFFER_TO_IMAGE = 0x11fa;
export const CL_COMMAND_MAP_BUFFER = 0x11fb;
export const CL_COMMAND_MAP_IMAGE = 0x11fc;
export const CL_COMMAND_UNMAP_MEM_OBJECT = 0x11fd;
export const CL_COMMAND_MARKER = 0x11fe;
export const CL_COMMAND_ACQUIRE_GL_OBJECTS = 0x11ff;
export const CL_COMMAND_RELEASE_GL_OBJECTS = 0x1200;
export const CL_COMMAND_READ_BUFFER_RECT = 0x1201;
export const CL_COMMAND_WRITE_BUFFER_RECT = 0x1202;
export const CL_COMMAND_COPY_BUFFER_RECT = 0x1203;
export const CL_COMMAND_USER = 0x1204;
export const CL_COMMAND_BARRIER = 0x1205;
export const CL_COMMAND_MIGRATE_MEM_OBJECTS = 0x1206;
export const CL_COMMAND_FILL_BUFFER = 0x1207;
export const CL_COMMAND_FILL_IMAGE = 0x1208;
export const CL_COMMAND_SVM_FREE = 0x1209;
export const CL_COMMAND_SVM_MEMCPY = 0x120a;
export const CL_COMMAND_SVM_MEMFILL = 0x120b;
export const CL_COMMAND_SVM_MAP = 0x120c;
export const CL_COMMAND_SVM_UNMAP = 0x120d;
export const CL_COMMAND_SVM_MIGRATE_MEM = 0x120e;

// command execution status
export const CL_COMPLETE = 0x0;
export const CL_RUNNING = 0x1;
export const CL_SUBMITTED = 0x2;
export const CL_QUEUED = 0x3;

// cl_buffer_create_type
export const CL_BUFFER_CREATE_TYPE_REGION = 0x1220;

// cl_profiling_info
export const CL_PROFILING_COMMAND_QUEUED = 0x1280;
export const CL_PROFILING_COMMAND_SUBMIT = 0x1281;
export const CL_PROFILING_COMMAND_START = 0x1282;
export const CL_PROFILING_COMMAND_END = 0x1283;
export const CL_PROFILING_COMMAND_COMPLETE = 0x1284;

// cl_device_atomic_capabilities
export const CL_DEVICE_ATOMIC_ORDER_RELAXED = 1 << 0;
export const CL_DEVICE_ATOMIC_ORDER_ACQ_REL = 1 << 1;
export const CL_DEVICE_ATOMIC_ORDER_SEQ_CST = 1 << 2;
export const CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM = 1 << 3;
export const CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP = 1 << 4;
export const CL_DEVICE_ATOMIC_SCOPE_DEVICE = 1 << 5;
export const CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES = 1 << 6;

// cl_device_device_enqueue_capabilities
export const CL_DEVICE_QUEUE_SUPPORTED = 1 << 0;
export const CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT = 1 << 1;

// cl_khronos_vendor_id
export const CL_KHRONOS_VENDOR_ID_CODEPLAY = 0x10004;

// cl_version
export const CL_VERSION_MAJOR_BITS = 10;
export const CL_VERSION_MINOR_BITS = 10;
export const CL_VERSION_PATCH_BITS = 12;

// cl_khr_icd
export const CL_PLATFORM_ICD_SUFFIX_KHR = 0x0920;

// cl_khr_fp16
export const CL_DEVICE_HALF_FP_CONFIG = 0x1033;

// cl_khr_integer_dot_product
export const CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR = 0x1073;
export const CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR = 0x1074;
export const CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR = 0x1075;
export const CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR = 1 << 0;
export const CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR = 1 << 1;

// cl_khr_device_uuid
export const CL_LUID_SIZE_KHR = 8;
export const CL_DEVICE_UUID_KHR = 0x106a;
export const CL_DRIVER_UUID_KHR = 0x106b;
export const CL_DEVICE_LUID_VALID_KHR = 0x106c;
export const CL_DEVICE_LUID_KHR = 0x106d;
export const CL_DEVICE_NODE_MASK_KHR = 0x106e;

// cl_ext_device_fission
export const CL_DEVICE_PARTITION_EQUALLY_EXT = 0x4050;
export const CL_DEVICE_PARTITION_BY_COUNTS_EXT = 0x4051;
export const CL_DEVICE_PARTITION_BY_NAMES_EXT = 0x4052;
export const CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN_EXT = 0x4053;
export const CL_DEVICE_PARENT_DEVICE_EXT = 0x4054;
export const CL_DEVICE_PARTITION_TYPES_EXT = 0x4055;
export const CL_DEVICE_AFFINITY_DOMAINS_EXT = 0x4056;
export const CL_DEVICE_REFERENCE_COUNT_EXT = 0x4057;
export const CL_DEVICE_PARTITION_STYLE_EXT = 0x4058;
export const CL_PARTITION_BY_NAMES_LIST_END_EXT = -1;

// cl_khr_gl_sharing
export const CL_GL_OBJECT_BUFFER = 0x2000;
export const CL_GL_OBJECT_TEXTURE2D = 0x2001;
export const CL_GL_OBJECT_TEXTURE3D = 0x2002;
export const CL_GL_OBJECT_RENDERBUFFER = 0x2003;
export const CL_GL_TEXTURE_TARGET = 0x2004;
export const CL_GL_MIPMAP_LEVEL = 0x2005;
export const CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR = 0x2006;
export const CL_DEVICES_FOR_GL_CONTEXT_KHR = 0x2007;
export const CL_GL_CONTEXT_KHR = 0x2008;
export const CL_EGL_DISPLAY_KHR = 0x2009;
export const CL_GLX_DISPLAY_KHR = 0x200a;
export const CL_WGL_HDC_KHR = 0x200b;
export const CL_CGL_SHAREGROUP_KHR = 0x200c;
export const CL_GL_OBJECT_TEXTURE2D_ARRAY = 0x200e;
export const CL_GL_OBJECT_TEXTURE1D = 0x200f;
export const CL_GL_OBJECT_TEXTURE1D_ARRAY = 0x2010;
export const CL_GL_OBJECT_TEXTURE_BUFFER = 0x2011;

// cl_intel_exec_by_local_thread
export const CL_QUEUE_THREAD_LOCAL_EXEC_ENABLE_INTEL = 2 ** 31;
