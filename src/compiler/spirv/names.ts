/**
 * The names of SPIR-V's numbers. In each list a number starts a run of consecutive ones. A list is
 * read when it is first needed, so a process that meets no SPIR-V pays nothing.
 */

type Names = () => ReadonlyMap<number, string>;

function numbered(list: string): Names {
  const names = new Map<number, string>();
  return () => {
    if (names.size > 0) return names;
    let next = 0;
    for (const word of list.trim().split(/\s+/)) {
      if (/^\d+$/.test(word)) next = Number(word);
      else names.set(next++, word);
    }
    return names;
  };
}

/** Without their `Op`. Those of graphics are here too, so that a refusal can name them. */
export const opcodeNames = numbered(`
  0 Nop Undef SourceContinued Source SourceExtension Name MemberName String Line 10 Extension
  ExtInstImport ExtInst 14 MemoryModel EntryPoint ExecutionMode Capability 19 TypeVoid TypeBool
  TypeInt TypeFloat TypeVector TypeMatrix TypeImage TypeSampler TypeSampledImage TypeArray
  TypeRuntimeArray TypeStruct TypeOpaque TypePointer TypeFunction TypeEvent TypeDeviceEvent
  TypeReserveId TypeQueue TypePipe TypeForwardPointer 41 ConstantTrue ConstantFalse Constant
  ConstantComposite ConstantSampler ConstantNull 48 SpecConstantTrue SpecConstantFalse
  SpecConstant SpecConstantComposite SpecConstantOp 54 Function FunctionParameter FunctionEnd
  FunctionCall 59 Variable ImageTexelPointer Load Store CopyMemory CopyMemorySized AccessChain
  InBoundsAccessChain PtrAccessChain ArrayLength GenericPtrMemSemantics InBoundsPtrAccessChain
  Decorate MemberDecorate DecorationGroup GroupDecorate GroupMemberDecorate 77
  VectorExtractDynamic VectorInsertDynamic VectorShuffle CompositeConstruct CompositeExtract
  CompositeInsert CopyObject Transpose 86 SampledImage ImageSampleImplicitLod
  ImageSampleExplicitLod ImageSampleDrefImplicitLod ImageSampleDrefExplicitLod
  ImageSampleProjImplicitLod ImageSampleProjExplicitLod ImageSampleProjDrefImplicitLod
  ImageSampleProjDrefExplicitLod ImageFetch ImageGather ImageDrefGather ImageRead ImageWrite
  Image ImageQueryFormat ImageQueryOrder ImageQuerySizeLod ImageQuerySize ImageQueryLod
  ImageQueryLevels ImageQuerySamples 109 ConvertFToU ConvertFToS ConvertSToF ConvertUToF
  UConvert SConvert FConvert QuantizeToF16 ConvertPtrToU SatConvertSToU SatConvertUToS
  ConvertUToPtr PtrCastToGeneric GenericCastToPtr GenericCastToPtrExplicit Bitcast 126 SNegate
  FNegate IAdd FAdd ISub FSub IMul FMul UDiv SDiv FDiv UMod SRem SMod FRem FMod
  VectorTimesScalar MatrixTimesScalar VectorTimesMatrix MatrixTimesVector MatrixTimesMatrix
  OuterProduct Dot IAddCarry ISubBorrow UMulExtended SMulExtended 154 Any All IsNan IsInf
  IsFinite IsNormal SignBitSet LessOrGreater Ordered Unordered LogicalEqual LogicalNotEqual
  LogicalOr LogicalAnd LogicalNot Select IEqual INotEqual UGreaterThan SGreaterThan
  UGreaterThanEqual SGreaterThanEqual ULessThan SLessThan ULessThanEqual SLessThanEqual
  FOrdEqual FUnordEqual FOrdNotEqual FUnordNotEqual FOrdLessThan FUnordLessThan FOrdGreaterThan
  FUnordGreaterThan FOrdLessThanEqual FUnordLessThanEqual FOrdGreaterThanEqual
  FUnordGreaterThanEqual 194 ShiftRightLogical ShiftRightArithmetic ShiftLeftLogical BitwiseOr
  BitwiseXor BitwiseAnd Not BitFieldInsert BitFieldSExtract BitFieldUExtract BitReverse BitCount
  207 DPdx DPdy Fwidth DPdxFine DPdyFine FwidthFine DPdxCoarse DPdyCoarse FwidthCoarse 218
  EmitVertex EndPrimitive EmitStreamVertex EndStreamPrimitive 224 ControlBarrier MemoryBarrier
  227 AtomicLoad AtomicStore AtomicExchange AtomicCompareExchange AtomicCompareExchangeWeak
  AtomicIIncrement AtomicIDecrement AtomicIAdd AtomicISub AtomicSMin AtomicUMin AtomicSMax
  AtomicUMax AtomicAnd AtomicOr AtomicXor 245 Phi LoopMerge SelectionMerge Label Branch
  BranchConditional Switch Kill Return ReturnValue Unreachable LifetimeStart LifetimeStop 259
  GroupAsyncCopy GroupWaitEvents GroupAll GroupAny GroupBroadcast GroupIAdd GroupFAdd GroupFMin
  GroupUMin GroupSMin GroupFMax GroupUMax GroupSMax 274 ReadPipe WritePipe ReservedReadPipe
  ReservedWritePipe ReserveReadPipePackets ReserveWritePipePackets CommitReadPipe
  CommitWritePipe IsValidReserveId GetNumPipePackets GetMaxPipePackets
  GroupReserveReadPipePackets GroupReserveWritePipePackets GroupCommitReadPipe
  GroupCommitWritePipe 291 EnqueueMarker EnqueueKernel GetKernelNDrangeSubGroupCount
  GetKernelNDrangeMaxSubGroupSize GetKernelWorkGroupSize GetKernelPreferredWorkGroupSizeMultiple
  RetainEvent ReleaseEvent CreateUserEvent IsValidEvent SetUserEventStatus
  CaptureEventProfilingInfo GetDefaultQueue BuildNDRange ImageSparseSampleImplicitLod
  ImageSparseSampleExplicitLod ImageSparseSampleDrefImplicitLod ImageSparseSampleDrefExplicitLod
  ImageSparseSampleProjImplicitLod ImageSparseSampleProjExplicitLod
  ImageSparseSampleProjDrefImplicitLod ImageSparseSampleProjDrefExplicitLod ImageSparseFetch
  ImageSparseGather ImageSparseDrefGather ImageSparseTexelsResident NoLine AtomicFlagTestAndSet
  AtomicFlagClear ImageSparseRead SizeOf TypePipeStorage ConstantPipeStorage
  CreatePipeFromPipeStorage GetKernelLocalSizeForSubgroupCount GetKernelMaxNumSubgroups
  TypeNamedBarrier NamedBarrierInitialize MemoryNamedBarrier ModuleProcessed ExecutionModeId
  DecorateId GroupNonUniformElect GroupNonUniformAll GroupNonUniformAny GroupNonUniformAllEqual
  GroupNonUniformBroadcast GroupNonUniformBroadcastFirst GroupNonUniformBallot
  GroupNonUniformInverseBallot GroupNonUniformBallotBitExtract GroupNonUniformBallotBitCount
  GroupNonUniformBallotFindLSB GroupNonUniformBallotFindMSB GroupNonUniformShuffle
  GroupNonUniformShuffleXor GroupNonUniformShuffleUp GroupNonUniformShuffleDown
  GroupNonUniformIAdd GroupNonUniformFAdd GroupNonUniformIMul GroupNonUniformFMul
  GroupNonUniformSMin GroupNonUniformUMin GroupNonUniformFMin GroupNonUniformSMax
  GroupNonUniformUMax GroupNonUniformFMax GroupNonUniformBitwiseAnd GroupNonUniformBitwiseOr
  GroupNonUniformBitwiseXor GroupNonUniformLogicalAnd GroupNonUniformLogicalOr
  GroupNonUniformLogicalXor GroupNonUniformQuadBroadcast GroupNonUniformQuadSwap 400 CopyLogical
  PtrEqual PtrNotEqual PtrDiff 4431 GroupNonUniformRotateKHR 4450 SDot UDot SUDot SDotAccSat
  UDotAccSat SUDotAccSat 5630 AssumeTrueKHR ExpectKHR DecorateString MemberDecorateString`);

export const capabilityNames = numbered(`
  0 Matrix Shader Geometry Tessellation Addresses Linkage Kernel Vector16 Float16Buffer Float16
  Float64 Int64 Int64Atomics ImageBasic ImageReadWrite ImageMipmap 17 Pipes Groups DeviceEnqueue
  LiteralSampler AtomicStorage Int16 TessellationPointSize GeometryPointSize ImageGatherExtended
  27 StorageImageMultisample UniformBufferArrayDynamicIndexing SampledImageArrayDynamicIndexing
  StorageBufferArrayDynamicIndexing StorageImageArrayDynamicIndexing ClipDistance CullDistance
  ImageCubeArray SampleRateShading ImageRect SampledRect GenericPointer Int8 InputAttachment
  SparseResidency MinLod Sampled1D Image1D SampledCubeArray SampledBuffer ImageBuffer
  ImageMSArray StorageImageExtendedFormats ImageQuery DerivativeControl InterpolationFunction
  TransformFeedback GeometryStreams StorageImageReadWithoutFormat StorageImageWriteWithoutFormat
  MultiViewport SubgroupDispatch NamedBarrier PipeStorage GroupNonUniform GroupNonUniformVote
  GroupNonUniformArithmetic GroupNonUniformBallot GroupNonUniformShuffle
  GroupNonUniformShuffleRelative GroupNonUniformClustered GroupNonUniformQuad ShaderLayer
  ShaderViewportIndex UniformDecoration 5055 ShaderClockKHR 5568 SubgroupShuffleINTEL
  SubgroupBufferBlockIOINTEL SubgroupImageBlockIOINTEL 5603 FunctionPointersINTEL 5612
  AtomicFloat32MinMaxEXT AtomicFloat64MinMaxEXT 5616 AtomicFloat16MinMaxEXT 5629 ExpectAssumeKHR
  5844 ArbitraryPrecisionIntegersALTERA 6016 DotProductInputAll DotProductInput4x8Bit
  DotProductInput4x8BitPacked DotProduct 6025 BitInstructions GroupNonUniformRotateKHR 6033
  AtomicFloat32AddEXT AtomicFloat64AddEXT 6095 AtomicFloat16AddEXT 6400
  GroupUniformArithmeticKHR`);

/** The instructions of `OpenCL.std`. */
export const extendedNames = numbered(`
  0 acos acosh acospi asin asinh asinpi atan atan2 atanh atanpi atan2pi cbrt ceil copysign cos
  cosh cospi erfc erf exp exp2 exp10 expm1 fabs fdim floor fma fmax fmin fmod fract frexp hypot
  ilogb ldexp lgamma lgamma_r log log2 log10 log1p logb mad maxmag minmag modf nan nextafter pow
  pown powr remainder remquo rint rootn round rsqrt sin sincos sinh sinpi sqrt tan tanh tanpi
  tgamma trunc half_cos half_divide half_exp half_exp2 half_exp10 half_log half_log2 half_log10
  half_powr half_recip half_rsqrt half_sin half_sqrt half_tan native_cos native_divide
  native_exp native_exp2 native_exp10 native_log native_log2 native_log10 native_powr
  native_recip native_rsqrt native_sin native_sqrt native_tan fclamp degrees fmax_common
  fmin_common mix radians step smoothstep sign cross distance length normalize fast_distance
  fast_length fast_normalize 141 s_abs s_abs_diff s_add_sat u_add_sat s_hadd u_hadd s_rhadd
  u_rhadd s_clamp u_clamp clz ctz s_mad_hi u_mad_sat s_mad_sat s_max u_max s_min u_min s_mul_hi
  rotate s_sub_sat u_sub_sat u_upsample s_upsample popcount s_mad24 u_mad24 s_mul24 u_mul24
  vloadn vstoren vload_half vload_halfn vstore_half vstore_half_r vstore_halfn vstore_halfn_r
  vloada_halfn vstorea_halfn vstorea_halfn_r shuffle shuffle2 printf prefetch bitselect select
  201 u_abs u_abs_diff u_mul_hi u_mad_hi`);
