/**
 * The parameters of kernels that another vendor's driver has built. Its argument info gives a type
 * by name only, so what a typedef or a struct stands for is asked of our own front end.
 */
import type { DataType, ImageType, ScalarName } from "../compiler/signature.js";
import type { Driver, Handle } from "../driver/index.js";
import * as cl from "../driver/index.js";
import { SCALAR_ARRAYS } from "./arrays.js";
import { readInt, readText } from "./info.js";
import { type Parameter, parameterOf } from "./parameters.js";
import type { ContextResource } from "./resource.js";
import { scalarType } from "./values.js";

type ParametersByKernel = Map<string, Parameter[]>;

const UNKNOWN_TYPE: DataType = { kind: "opaque", size: 0 };

export async function readParameters(
  program: ContextResource,
  options: string,
  source: string | undefined,
): Promise<ParametersByKernel> {
  const reported = readArgumentInfo(program.driver, program.handle);
  if (source === undefined || ![...reported.values()].flat().some(hasUnknownType)) return reported;

  const { compileSignatures } = await import("./front-end.js");
  for (const { name, args } of compileSignatures(source, options, program.context.device)) {
    // The vendor's macros may have selected other code than ours did, so the names must agree.
    const refined = reported.get(name)?.map((parameter, index) => {
      const own = args[index];
      const agrees = own?.name === parameter.name && own.typeName === parameter.typeName;
      return agrees && own.kind !== "queue" && hasUnknownType(parameter)
        ? parameterOf(own)
        : parameter;
    });
    if (refined) reported.set(name, refined);
  }
  return reported;
}

function hasUnknownType(parameter: Parameter): boolean {
  if (parameter.kind === "value") return parameter.type === UNKNOWN_TYPE;
  return "element" in parameter && parameter.element === UNKNOWN_TYPE;
}

function readArgumentInfo(driver: Driver, program: Handle): ParametersByKernel {
  const found: ParametersByKernel = new Map();
  const kernels = driver.createKernelsInProgram(program);
  try {
    for (const kernel of kernels) {
      const length = readInt(driver.getKernelInfo(kernel, cl.CL_KERNEL_NUM_ARGS));
      found.set(
        readText(driver.getKernelInfo(kernel, cl.CL_KERNEL_FUNCTION_NAME)),
        Array.from({ length }, (_, index) => readParameter(driver, kernel, index)),
      );
    }
  } finally {
    for (const kernel of kernels) driver.releaseKernel(kernel);
  }
  return found;
}

function readParameter(driver: Driver, kernel: Handle, index: number): Parameter {
  const info = (name: number): Uint8Array => driver.getKernelArgInfo(kernel, index, name);
  const name = readText(info(cl.CL_KERNEL_ARG_NAME));
  const typeName = readText(info(cl.CL_KERNEL_ARG_TYPE_NAME));
  if (typeName === "sampler_t") return { name, typeName, kind: "sampler" };
  const mayWrite = (): boolean =>
    readInt(info(cl.CL_KERNEL_ARG_ACCESS_QUALIFIER)) !== cl.CL_KERNEL_ARG_ACCESS_READ_ONLY;
  if (/^image\dd\w*_t$/.test(typeName)) {
    return {
      name,
      typeName,
      kind: "image",
      image: typeName.replace("_depth", "") as ImageType,
      writable: mayWrite(),
    };
  }

  const type = typeNamed(typeName.replace(/\s*\*$/, ""));
  const qualifiers = readInt(info(cl.CL_KERNEL_ARG_TYPE_QUALIFIER));
  if (qualifiers & cl.CL_KERNEL_ARG_TYPE_PIPE) {
    return { name, typeName, kind: "pipe", element: type, writable: mayWrite() };
  }
  const space = readInt(info(cl.CL_KERNEL_ARG_ADDRESS_QUALIFIER));
  if (space === cl.CL_KERNEL_ARG_ADDRESS_PRIVATE) return { name, typeName, kind: "value", type };
  if (space === cl.CL_KERNEL_ARG_ADDRESS_LOCAL) {
    return { name, typeName, kind: "local", element: type };
  }
  const isConst = qualifiers & cl.CL_KERNEL_ARG_TYPE_CONST;
  const writable = space === cl.CL_KERNEL_ARG_ADDRESS_GLOBAL && !isConst;
  return { name, typeName, kind: "buffer", element: type, writable };
}

function typeNamed(name: string): DataType {
  const [, base = "", digits] = /^([a-z]+)(2|3|4|8|16)?$/.exec(name) ?? [];
  if (!Object.hasOwn(SCALAR_ARRAYS, base)) return UNKNOWN_TYPE;
  const scalar = base as ScalarName;
  const element = scalarType(scalar);
  if (digits === undefined) return element;
  const length = Number(digits);
  return { kind: "vector", scalar, length, size: element.size * (length === 3 ? 4 : length) };
}
