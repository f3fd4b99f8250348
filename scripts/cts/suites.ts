/** The suites of the Khronos OpenCL-CTS that WeftCL is held to, and how each is run. */

export interface Suite {
  group: "core" | "numeric" | "images" | "modern" | "rest" | "gl";
  /** Its binary is `test_NAME`. */
  name: string;
  /** The suite's own flags, which shorten the exhaustive ones. */
  flags?: string;
  /** It reads its flags from the end of the command line. */
  takesFlagsLast?: boolean;
  /** Only the sub-tests whose names start so. */
  prefix?: string;
}

export const SUITES: readonly Suite[] = [
  { group: "core", name: "computeinfo" },
  { group: "core", name: "api" },
  { group: "core", name: "basic" },
  { group: "core", name: "buffers" },
  { group: "core", name: "events" },
  { group: "core", name: "compiler" },
  { group: "core", name: "profiling" },
  { group: "core", name: "printf" },
  { group: "core", name: "mem_host_flags" },
  { group: "core", name: "multiples" },
  { group: "core", name: "device_partition" },
  { group: "core", name: "device_timer" },
  { group: "core", name: "atomics" },
  { group: "core", name: "thread_dimensions", prefix: "quick_" },
  { group: "core", name: "allocations", flags: "single 1% all" },
  { group: "numeric", name: "commonfns" },
  { group: "numeric", name: "geometrics" },
  { group: "numeric", name: "relationals" },
  { group: "numeric", name: "contractions" },
  { group: "numeric", name: "select", flags: "-w" },
  { group: "numeric", name: "vectors", flags: "-w" },
  { group: "numeric", name: "integer_ops", flags: "-w" },
  { group: "numeric", name: "half", flags: "-w -[4096]" },
  { group: "numeric", name: "conversions", flags: "-w -[4096]" },
  { group: "numeric", name: "bruteforce", flags: "-w -[1024]" },
  { group: "images", name: "cl_get_info" },
  { group: "images", name: "cl_read_write_images" },
  { group: "images", name: "cl_fill_images" },
  { group: "images", name: "cl_copy_images" },
  { group: "images", name: "kernel_image_methods" },
  { group: "images", name: "samplerless_reads" },
  { group: "images", name: "image_streams" },
  { group: "modern", name: "generic_address_space" },
  { group: "modern", name: "workgroups" },
  { group: "modern", name: "subgroups" },
  { group: "modern", name: "c11_atomics", takesFlagsLast: true },
  { group: "modern", name: "non_uniform_work_group" },
  { group: "modern", name: "svm" },
  { group: "modern", name: "spirv_new" },
  { group: "modern", name: "cl_ext_cxx_for_opencl" },
  { group: "rest", name: "pipes" },
  { group: "rest", name: "device_execution", flags: "-w" },
  { group: "gl", name: "gl" },
  { group: "gl", name: "gles" },
];
