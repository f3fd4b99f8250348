/** What the front end says about pipes that are misused or not available. */
import { expect, test } from "vitest";
import { build } from "../../src/compiler/compile.js";
import { parseBuildOptions } from "../../src/compiler/options.js";
import { ENVIRONMENT } from "../../src/typegen/compile-file.js";

function messages(text: string, options = "-cl-std=CL3.0") {
  const settings = parseBuildOptions(options, "build");
  return build({ name: "test.cl", text }, settings, ENVIRONMENT).diagnostics.map(
    ({ message, hint }) => (hint ? `${message}; ${hint}` : message),
  );
}

test.each([
  ["void f(read_write pipe int p);", "a pipe is either __read_only or __write_only"],
  ["void f(pipe void p);", "a pipe cannot have packets of type 'void'"],
  ["void f(pipe image2d_t p);", "a pipe cannot have packets of type '__read_only image2d_t'"],
  ["void f(pipe int *p);", "OpenCL C has no pointers to pipes"],
  ["void f(pipe int p[2]);", "an array cannot have elements of type '__read_only pipe int'"],
  ["pipe int f(void);", "a function cannot return '__read_only pipe int'"],
  ["struct S { pipe int p; };", "a member cannot have the type '__read_only pipe int'"],
  ["pipe int p;", "a pipe can only be a function's parameter"],
  ["void f(void) { pipe int p; }", "a pipe can only be a function's parameter"],
  ["reserve_id_t id;", "a variable of type 'reserve_id_t' cannot be __global"],
  ["kernel void k(reserve_id_t id) {}", "a kernel cannot take an argument of type 'reserve_id_t'"],
])("%s", (text, message) => expect(messages(text)).toEqual([message]));

test.each([
  ["in = in", "cannot assign to 'in': it is a pipe"],
  ["&in", "cannot take the address of a pipe"],
  ["read_pipe(out, &x)", "'read_pipe' needs a __read_only pipe, not '__write_only pipe int'"],
  ["reserve_write_pipe(in, 1)", "a pipe is __read_only unless it is declared __write_only"],
  ["get_pipe_num_packets(x)", "'get_pipe_num_packets' needs a pipe, not 'int'"],
  ["write_pipe(out, x)", "needs a pointer to the pipe's packet type 'int', not 'int'"],
  ["write_pipe(out, (float *)&x)", "packet type 'int', not '__generic float *'"],
  ["read_pipe(in, (const int *)&x)", "cannot store a packet through 'const __generic int *'"],
  ["read_pipe(in, 0, &x)", "'read_pipe' takes 2 or 4 arguments, not 3"],
  ["commit_read_pipe(in, 0)", "cannot convert 'int' to 'reserve_id_t' in argument 2"],
  ["f(out)", "cannot convert '__write_only pipe int' to '__read_only pipe int'"],
])("%s", (statement, message) => {
  const text = `void f(pipe int p) {}
    kernel void k(pipe int in, write_only pipe int out, int x) { ${statement}; }`;
  expect(messages(text)).toEqual([expect.stringContaining(message)]);
});

test("OpenCL C 1.2 has no pipes, and the log says how to get them", () => {
  expect(messages("kernel void k(pipe int p, int x) { read_pipe(p, &x); }", "")).toEqual([
    "pipes are not available; build with -cl-std=CL2.0 or -cl-std=CL3.0",
  ]);
});

test.each(["", "-cl-std=CL3.0"])("a program may use the names for its own ends: %s", (options) => {
  const text = `int read_pipe(int pipe) { pipe *= 2; return pipe; }
    typedef float pipe;
    kernel void k(global pipe *flow) { pipe x = read_pipe(1); *flow = x; }`;
  expect(messages(text, options)).toEqual([]);
});
