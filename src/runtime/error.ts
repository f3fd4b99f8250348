import * as errorCodes from "./error-codes.js";

/** The name that the C headers give a status code, such as `CL_INVALID_VALUE`. */
export function errorName(code: number): string {
  const entry = Object.entries(errorCodes).find(([, value]) => value === code);
  return entry?.[0] ?? `OpenCL error ${code}`;
}

/** A refused or failed call: the code that the C API returns, and a reason a person can act on. */
export class ClError extends Error {
  override readonly name: string = "ClError";

  constructor(
    readonly code: number,
    readonly reason: string,
  ) {
    super(`${errorName(code)}: ${reason}`);
  }
}

/** A failed link, which still makes a program to hold the log. The catcher releases it. */
export class LinkError extends ClError {
  constructor(
    reason: string,
    readonly program: number,
  ) {
    super(errorCodes.CL_LINK_PROGRAM_FAILURE, reason);
  }
}
