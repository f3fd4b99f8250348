/** Instructions that Clang does not write, and modules that must be refused. */
import { expect, test } from "vitest";
import { interpret } from "../support/interpret.js";
import { describeUnless } from "../support/needs.js";
import { assemble, fixture, lackOfAssembler, readSpirv, tryReading } from "./support.js";

const module = ({ head = "", notes = "", definitions = "", body = "", model = "Physical64" }) =>
  assemble(`
  OpCapability Addresses
  OpCapability Kernel
  ${head}
  OpMemoryModel ${model} OpenCL
  OpEntryPoint Kernel %k "k"
  ${notes}
  %void = OpTypeVoid
  %bool = OpTypeBool
  %char = OpTypeInt 8 0
  %int = OpTypeInt 32 0
  %float = OpTypeFloat 32
  %pair = OpTypeStruct %int %int
  %ints = OpTypePointer CrossWorkgroup %int
  %signature = OpTypeFunction %void %ints
  %zero = OpConstant %int 0
  %one = OpConstant %int 1
  %three = OpConstant %int 3
  %minus7 = OpConstant %int 0xfffffff9
  %real = OpConstant %float -7
  ${definitions}
  %k = OpFunction %void None %signature
  %out = OpFunctionParameter %ints
  %entry = OpLabel
  ${body}
  OpReturn
  OpFunctionEnd`);

const high = (op: string) =>
  `%both = ${op} %pair %minus7 %minus7\n%r = OpCompositeExtract %int %both 1`;

describeUnless(lackOfAssembler(), "an assembled module", () => {
  test.each([
    ["%r = OpSMod %int %minus7 %three", 2],
    ["%r = OpSRem %int %minus7 %three", -1],
    [
      "%y = OpConvertSToF %float %three\n%m = OpFMod %float %real %y\n%r = OpConvertFToS %int %m",
      2,
    ],
    [high("OpIAddCarry"), 1],
    [high("OpISubBorrow"), 0],
    [high("OpUMulExtended"), -14],
    [high("OpSMulExtended"), 0],
    ["%r = OpBitReverse %int %three", -(2 ** 30)],
    ["%r = OpBitFieldSExtract %int %minus7 %one %three", -4],
    ["%r = OpBitFieldUExtract %int %minus7 %one %three", 4],
    ["%r = OpBitFieldInsert %int %minus7 %three %one %three", -9],
    ["%r = OpSDot %int %minus7 %three PackedVectorFormat4x8Bit", -21],
    ["%r = OpUDot %int %minus7 %three PackedVectorFormat4x8Bit", 747],
    ["%r = OpSUDotAccSat %int %three %minus7 %one PackedVectorFormat4x8Bit", 748],
    ["%r = OpUDotAccSat %int %minus7 %three %minus7 PackedVectorFormat4x8Bit", -1],
    ["%r = OpSizeOf %int %out", 4],
    ["%r = OpGroupNonUniformRotateKHR %int %three %minus7 %zero", -7],
    [
      "OpStore %out %minus7\n%n = OpLoad %int %out\n%size = OpBitwiseAnd %int %n %three\n%next = OpPtrAccessChain %ints %out %one\nOpCopyMemorySized %next %out %size\n%r = OpLoad %int %next",
      0xf9,
    ],
  ])("computes %j", (body, expected) => {
    const out = new Int32Array(2);
    interpret(readSpirv(module({ body: `${body}\nOpStore %out %r` })), "k", 1, [out]);
    expect(out[0]).toBe(expected);
  });

  test("makes a named pointer from the integer of a generic one", () => {
    const parts = {
      head: "OpCapability Int64\nOpCapability GenericPointer",
      definitions: `%long = OpTypeInt 64 0
        %own = OpTypePointer Function %int
        %any = OpTypePointer Generic %int`,
      body: `%variable = OpVariable %own Function %three
        %generic = OpPtrCastToGeneric %any %variable
        %bits = OpConvertPtrToU %long %generic
        %named = OpConvertUToPtr %own %bits
        %r = OpLoad %int %named
        OpStore %out %r`,
    };
    const out = new Int32Array(1);
    interpret(readSpirv(module(parts)), "k", 1, [out]);
    expect(out[0]).toBe(3);
  });

  const doubling = (count: number, line: (name: string, last: string) => string) =>
    Array.from({ length: count }, (_, i) => line(`%t${i + 1}`, `%t${i}`)).join("\n");
  const nestedPairs = doubling(30, (name, last) => `${name} = OpTypeStruct ${last} ${last}`);

  test.each([
    [
      { head: "OpCapability Shader" },
      "OpCapability at byte 0x24: the capability Shader is not supported",
    ],
    [{ head: "OpCapability PipeStorage" }, "the capability PipeStorage is not"],
    [{ head: 'OpExtension "SPV_INTEL_subgroups"' }, "the extension SPV_INTEL_subgroups is not"],
    [{ head: '%set = OpExtInstImport "GLSL.std.450"' }, "the instruction set GLSL.std.450 is not"],
    [{ model: "Physical32" }, /OpMemoryModel .*compile for spir64/],
    [{ notes: "OpExecutionMode %k SubgroupSize 8" }, /OpExecutionMode .*must be the device's, 16/],
    [{ notes: "OpExecutionMode %k Finalizer" }, "the execution mode Finalizer is not"],
    [{ definitions: "%odd = OpTypeInt 33 0" }, /OpTypeInt .*its width is 33/],
    [{ definitions: "%queue = OpTypePipeStorage" }, /OpTypePipeStorage .*not supported/],
    [
      { definitions: "OpTypeForwardPointer %p Function\n%p = OpTypePointer Function %p" },
      "must point to a struct",
    ],
    [{ body: "%r = OpDPdx %float %real" }, /OpDPdx .*not supported/],
    [{ body: "%r = OpIAdd %int %one %real" }, /OpIAdd .*it needs 'uint', not 'float'/],
    [{ body: "%r = OpIAdd %int %r %one" }, /OpIAdd .*not a value that is defined before it/],
    [{ body: "%r = OpFunctionCall %void %k %out" }, "is recursive"],
    [{ body: "OpBranch %one\n%next = OpLabel" }, /OpBranch .*not a block of this function/],
    [
      {
        body: "%n = OpLoad %int %out\nOpSwitch %n %end 1 %then\n%then = OpLabel\n%r = OpLoad %int %out\nOpBranch %end\n%end = OpLabel\nOpStore %out %r",
      },
      /OpStore .*does not dominate its use/,
    ],
    [
      { body: "OpBranch %end\n%end = OpLabel\n%r = OpPhi %int %one %end" },
      /OpPhi .*has no value for/,
    ],
    [
      { definitions: `%t0 = OpTypeStruct %int\n${nestedPairs}`, body: "%r = OpUndef %t30" },
      /OpUndef .*more than 16384 scalars/,
    ],
    [
      {
        definitions: `%t0 = OpTypeStruct %int\n${nestedPairs}\n%p = OpTypePointer UniformConstant %t30\n%v = OpVariable %p UniformConstant`,
      },
      /OpVariable .*take more than/,
    ],
    [
      {
        definitions: `%t0 = OpTypeStruct %int\n${doubling(300, (name, last) => `${name} = OpTypeStruct ${last}`)}`,
      },
      "nested more than 256 deep",
    ],
    [
      {
        definitions: `%t0 = OpTypeStruct %int\n${nestedPairs}`,
        body: doubling(200, (name) => `${name}u = OpUndef %t14`),
      },
      /OpUndef .*expands to over/,
    ],
  ])("is refused, case %#", (parts, message) => {
    expect(tryReading(module(parts))).toEqual({ log: expect.stringMatching(message) });
  });

  test("may nest empty structs to any number", () => {
    const definitions = `%t0 = OpTypeStruct\n${doubling(200, (name, last) => `${name} = OpTypeStruct ${last} ${last}`)}`;
    expect(readSpirv(module({ definitions, body: "%r = OpUndef %t200" })).kernels).toHaveLength(1);
  });
});

test("a module in the other byte order is the same module", () => {
  const data = Int32Array.of(1, 2);
  interpret(readSpirv(Buffer.from(fixture("scale.spv")).swap32()), "scale", 2, [data]);
  expect([...data]).toEqual([2, 4]);
});

test("a later version is refused by its number", () => {
  const bytes = Buffer.from(fixture("scale.spv"));
  bytes[5] = 5;
  expect(tryReading(bytes).log).toContain(
    "SPIR-V 1.5 is not supported; the versions are 1.0 to 1.4",
  );
});
