/** The answers of `clGetDeviceInfo`. */

import * as claims from "./capabilities.js";
import * as cl from "./constants.js";
import type { ClDevice } from "./device.js";
import { deviceQueueLimits } from "./enqueue/device-queue.js";
import { ilInfo } from "./il-info.js";
import {
  bool,
  handles,
  type InfoTable,
  int32,
  int64,
  names,
  nameVersions,
  text,
  version,
} from "./info.js";
import { pipeDeviceInfo } from "./memory/pipe.js";
import { corePartitions, fissionPartitions, type PartitionDialect } from "./partition.js";
import { uuidOf } from "./uuid.js";

type Row = InfoTable<ClDevice>[number];

const IEEE_754 =
  cl.CL_FP_DENORM |
  cl.CL_FP_INF_NAN |
  cl.CL_FP_ROUND_TO_NEAREST |
  cl.CL_FP_ROUND_TO_ZERO |
  cl.CL_FP_ROUND_TO_INF |
  cl.CL_FP_FMA;

const ORDERS_AND_SCOPES =
  cl.CL_DEVICE_ATOMIC_ORDER_RELAXED |
  cl.CL_DEVICE_ATOMIC_ORDER_ACQ_REL |
  cl.CL_DEVICE_ATOMIC_ORDER_SEQ_CST |
  cl.CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP |
  cl.CL_DEVICE_ATOMIC_SCOPE_DEVICE |
  cl.CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES;

const yes: Row = () => bool(true);
const no: Row = () => bool(false);
const zero32: Row = () => int32(0);
const zero64: Row = () => int64(0);

/**
 * The compiler fills registers across work-items, so a kernel gains nothing by vector types, and
 * a wide one spills. Programs such as hashcat choose their types by the native width too.
 */
const scalar: Row = () => int32(1);

/** A `cl_bool` for each of the six forms of the dot product. */
const noDotIsAccelerated: Row = () => new Uint8Array(6 * 4);

function partitionSchemes({ equally, byCounts }: PartitionDialect): Row {
  return (device) => (device.canPartition ? int64(equally, byCounts) : int64(0));
}

const parentDevice: Row = (device) => handles(device.partition?.parent);
const partitionType: Row = (device) => int64(...(device.partition?.properties ?? [0]));
const referenceCount: Row = (device) => int32(device.referenceCount);

const identity: InfoTable<ClDevice> = {
  [cl.CL_DEVICE_TYPE]: (device) => int64(device.type),
  [cl.CL_DEVICE_NAME]: ({ description }) => text(description.name),
  [cl.CL_DEVICE_VENDOR]: ({ description }) => text(description.vendor),
  [cl.CL_DEVICE_VENDOR_ID]: ({ description }) => int32(description.vendorId),
  [cl.CL_DEVICE_PLATFORM]: (device) => handles(device.platform),
  [cl.CL_DEVICE_PROFILE]: () => text(claims.PROFILE),
  [cl.CL_DEVICE_VERSION]: ({ description }) =>
    text(`${claims.API_VERSION_TEXT} (${description.backend})`),
  [cl.CL_DEVICE_NUMERIC_VERSION]: () => version(claims.API_VERSION),
  [cl.CL_DRIVER_VERSION]: () => text(claims.DRIVER_VERSION),
  [cl.CL_DEVICE_EXTENSIONS]: (device) => names(device.reportedExtensions),
  [cl.CL_DEVICE_EXTENSIONS_WITH_VERSION]: (device) => nameVersions(device.reportedExtensions),
  // The form is prescribed, and this date stands for none.
  [cl.CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED]: () => text("v0000-01-01-00"),
  [cl.CL_DEVICE_AVAILABLE]: ({ backend }) => bool(!backend.isLost),
  [cl.CL_DEVICE_REFERENCE_COUNT]: referenceCount,
  [cl.CL_DEVICE_UUID_KHR]: ({ description }) => description.uuid ?? uuidOf(description.name),
  [cl.CL_DRIVER_UUID_KHR]: () => uuidOf(`${claims.PLATFORM_NAME} ${claims.DRIVER_VERSION}`),
  // Only Windows has locally unique identifiers.
  [cl.CL_DEVICE_LUID_VALID_KHR]: no,
  [cl.CL_DEVICE_LUID_KHR]: () => new Uint8Array(cl.CL_LUID_SIZE_KHR),
  [cl.CL_DEVICE_NODE_MASK_KHR]: zero32,
};

const execution: InfoTable<ClDevice> = {
  [cl.CL_DEVICE_MAX_COMPUTE_UNITS]: ({ description }) => int32(description.computeUnits),
  [cl.CL_DEVICE_MAX_CLOCK_FREQUENCY]: ({ description }) => int32(description.clockMegahertz),
  [cl.CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS]: () => int32(3),
  [cl.CL_DEVICE_MAX_WORK_ITEM_SIZES]: ({ description: { maxWorkGroupSize } }) =>
    int64(maxWorkGroupSize, maxWorkGroupSize, maxWorkGroupSize),
  [cl.CL_DEVICE_MAX_WORK_GROUP_SIZE]: ({ description }) => int64(description.maxWorkGroupSize),
  [cl.CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT]: yes,
  [cl.CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT]: yes,
  [cl.CL_DEVICE_MAX_NUM_SUB_GROUPS]: ({ description }) =>
    int32(description.maxWorkGroupSize / description.subGroupSize),
  [cl.CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS]: yes,
  [cl.CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE]: ({ description }) =>
    int64(description.vectorBytes / 4),
  [cl.CL_DEVICE_EXECUTION_CAPABILITIES]: ({ description }) =>
    int64(cl.CL_EXEC_KERNEL | (description.sharesHostMemory ? cl.CL_EXEC_NATIVE_KERNEL : 0)),
  [cl.CL_DEVICE_QUEUE_ON_HOST_PROPERTIES]: (device) => int64(device.queueFlags),
  [cl.CL_DEVICE_PROFILING_TIMER_RESOLUTION]: () => int64(1),
  [cl.CL_DEVICE_PRINTF_BUFFER_SIZE]: ({ description }) => int64(description.printfBufferBytes),
  [cl.CL_DEVICE_PREFERRED_INTEROP_USER_SYNC]: yes,
};

const language: InfoTable<ClDevice> = {
  [cl.CL_DEVICE_COMPILER_AVAILABLE]: yes,
  [cl.CL_DEVICE_LINKER_AVAILABLE]: yes,
  [cl.CL_DEVICE_OPENCL_C_VERSION]: ({ claims: { features } }) =>
    text(`OpenCL C ${claims.compatibleLanguageVersion(features)} ${claims.PLATFORM_NAME}`),
  [cl.CL_DEVICE_OPENCL_C_ALL_VERSIONS]: (device) =>
    nameVersions(claims.languageVersions(device.claims.features)),
  [cl.CL_DEVICE_OPENCL_C_FEATURES]: (device) => nameVersions(device.features),
  [cl.CL_DEVICE_ADDRESS_BITS]: () => int32(64),
  [cl.CL_DEVICE_ENDIAN_LITTLE]: yes,
  // Older drivers give a GPU's launch 4096 bytes in all, for the range and the padding too.
  [cl.CL_DEVICE_MAX_PARAMETER_SIZE]: ({ description }) =>
    int64(description.type === "cpu" ? 4096 : 2048),
  [cl.CL_DEVICE_SINGLE_FP_CONFIG]: () => int64(IEEE_754 | cl.CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT),
  [cl.CL_DEVICE_DOUBLE_FP_CONFIG]: () => int64(IEEE_754),
  [cl.CL_DEVICE_HALF_FP_CONFIG]: () => int64(IEEE_754),
  [cl.CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR]: () =>
    int64(
      cl.CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR |
        cl.CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR,
    ),
  [cl.CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR]: noDotIsAccelerated,
  [cl.CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR]: noDotIsAccelerated,
  [cl.CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES]: () => int64(ORDERS_AND_SCOPES),
  [cl.CL_DEVICE_ATOMIC_FENCE_CAPABILITIES]: () =>
    int64(ORDERS_AND_SCOPES | cl.CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM),
  [cl.CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT]: yes,
  [cl.CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE]: () => int64(claims.GLOBAL_VARIABLE_BYTES),
  [cl.CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE]: () => int64(claims.GLOBAL_VARIABLE_BYTES),
  [cl.CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR]: scalar,
  [cl.CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT]: scalar,
  [cl.CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT]: scalar,
  [cl.CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG]: scalar,
  [cl.CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF]: scalar,
  [cl.CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT]: scalar,
  [cl.CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE]: scalar,
  [cl.CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR]: scalar,
  [cl.CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT]: scalar,
  [cl.CL_DEVICE_NATIVE_VECTOR_WIDTH_INT]: scalar,
  [cl.CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG]: scalar,
  [cl.CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF]: scalar,
  [cl.CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT]: scalar,
  [cl.CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE]: scalar,
};

const memory: InfoTable<ClDevice> = {
  [cl.CL_DEVICE_GLOBAL_MEM_SIZE]: ({ description }) => int64(description.memoryBytes),
  [cl.CL_DEVICE_MAX_MEM_ALLOC_SIZE]: ({ description }) => int64(description.maxAllocationBytes),
  [cl.CL_DEVICE_MEM_BASE_ADDR_ALIGN]: () => int32(8 * claims.BASE_ALIGNMENT),
  [cl.CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE]: () => int32(claims.BASE_ALIGNMENT),
  [cl.CL_DEVICE_GLOBAL_MEM_CACHE_TYPE]: () => int32(cl.CL_READ_WRITE_CACHE),
  [cl.CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE]: ({ description }) => int32(description.cacheLineBytes),
  [cl.CL_DEVICE_GLOBAL_MEM_CACHE_SIZE]: ({ description }) => int64(description.cacheBytes),
  [cl.CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE]: () => int64(2 ** 22),
  [cl.CL_DEVICE_MAX_CONSTANT_ARGS]: () => int32(64),
  [cl.CL_DEVICE_LOCAL_MEM_TYPE]: ({ description }) =>
    int32(description.type === "cpu" ? cl.CL_GLOBAL : cl.CL_LOCAL),
  [cl.CL_DEVICE_LOCAL_MEM_SIZE]: ({ description }) => int64(description.localMemoryBytes),
  [cl.CL_DEVICE_ERROR_CORRECTION_SUPPORT]: no,
  [cl.CL_DEVICE_HOST_UNIFIED_MEMORY]: ({ description }) => bool(description.sharesHostMemory),
  [cl.CL_DEVICE_SVM_CAPABILITIES]: (device) => int64(device.svmCapabilities),
  // Zero means the type's own alignment.
  [cl.CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT]: zero32,
  [cl.CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT]: zero32,
  [cl.CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT]: zero32,
};

const images: InfoTable<ClDevice> = {
  [cl.CL_DEVICE_IMAGE_SUPPORT]: yes,
  [cl.CL_DEVICE_MAX_READ_IMAGE_ARGS]: () => int32(128),
  [cl.CL_DEVICE_MAX_WRITE_IMAGE_ARGS]: () => int32(64),
  [cl.CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS]: () => int32(64),
  [cl.CL_DEVICE_MAX_SAMPLERS]: () => int32(16),
  [cl.CL_DEVICE_IMAGE2D_MAX_WIDTH]: () => int64(claims.imageLimits.size2d),
  [cl.CL_DEVICE_IMAGE2D_MAX_HEIGHT]: () => int64(claims.imageLimits.size2d),
  [cl.CL_DEVICE_IMAGE3D_MAX_WIDTH]: () => int64(claims.imageLimits.size3d),
  [cl.CL_DEVICE_IMAGE3D_MAX_HEIGHT]: () => int64(claims.imageLimits.size3d),
  [cl.CL_DEVICE_IMAGE3D_MAX_DEPTH]: () => int64(claims.imageLimits.size3d),
  [cl.CL_DEVICE_IMAGE_MAX_BUFFER_SIZE]: () => int64(claims.imageLimits.bufferPixels),
  [cl.CL_DEVICE_IMAGE_MAX_ARRAY_SIZE]: () => int64(claims.imageLimits.arraySize),
  [cl.CL_DEVICE_IMAGE_PITCH_ALIGNMENT]: () => int32(1),
  [cl.CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT]: () => int32(1),
};

const partitions: InfoTable<ClDevice> = {
  [cl.CL_DEVICE_PARTITION_MAX_SUB_DEVICES]: (device) =>
    int32(device.canPartition ? device.description.computeUnits : 0),
  [cl.CL_DEVICE_PARTITION_PROPERTIES]: partitionSchemes(corePartitions),
  [cl.CL_DEVICE_PARTITION_AFFINITY_DOMAIN]: zero64,
  [cl.CL_DEVICE_PARTITION_TYPE]: partitionType,
  [cl.CL_DEVICE_PARENT_DEVICE]: parentDevice,
  [cl.CL_DEVICE_PARTITION_TYPES_EXT]: partitionSchemes(fissionPartitions),
  [cl.CL_DEVICE_AFFINITY_DOMAINS_EXT]: () => int64(),
  [cl.CL_DEVICE_PARTITION_STYLE_EXT]: partitionType,
  [cl.CL_DEVICE_PARENT_DEVICE_EXT]: parentDevice,
  [cl.CL_DEVICE_REFERENCE_COUNT_EXT]: referenceCount,
};

/** As the specification's appendix "OpenCL 3.0 Backwards Compatibility" has them. */
const absentFeatures: InfoTable<ClDevice> = {
  [cl.CL_DEVICE_BUILT_IN_KERNELS]: () => names([]),
  [cl.CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION]: () => nameVersions([]),
};

export const deviceInfo: InfoTable<ClDevice> = {
  ...identity,
  ...execution,
  ...language,
  ...memory,
  ...images,
  ...partitions,
  ...ilInfo,
  ...pipeDeviceInfo,
  ...deviceQueueLimits,
  ...absentFeatures,
};
