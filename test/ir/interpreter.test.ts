import { describe, expect, test } from "vitest";
import { parseModule } from "../../src/compiler/ir/parse.js";
import { interpret } from "../support/interpret.js";

describe("the interpreter", () => {
  test("answers work-item queries, in a smaller last group too", () => {
    const out = new Int32Array(5 * 4);
    const source = `kernel void k(global int4 *out) {
      out[get_global_id(0) - 10] = (int4)(get_local_id(0), get_group_id(0), get_local_size(0),
        get_work_dim() * 100 + get_global_size(7) * 10 + get_global_id(7));
    }`;
    interpret(source, "k", { global: [5], local: [3], offset: [10] }, [out]);
    expect(out.join(" ")).toBe("0 0 3 110 1 0 3 110 2 0 3 110 0 1 2 110 1 1 2 110");
  });

  test("shares local memory across a barrier in a callee", () => {
    const data = Int32Array.of(1, 2, 3, 4, 5, 6);
    const source = `void wait(void) { barrier(CLK_LOCAL_MEM_FENCE); }
      kernel void k(global int *data, local int *tile, int2 terms) {
        local int total;
        int id = get_local_id(0);
        if (id == 0) total = terms.y;
        tile[id] = data[get_global_id(0)];
        wait();
        atomic_add(&total, tile[id]);
        wait();
        data[get_global_id(0)] = total * terms.x + tile[2 - id];
      }`;
    interpret(source, "k", { global: [6], local: [3] }, [data, { localBytes: 12 }, [10, 100]]);
    expect([...data]).toEqual([1063, 1062, 1061, 1156, 1155, 1154]);
  });

  test("reads all phis before it writes any", () => {
    const module = parseModule(`
      func @k(): void export {
      entry:
        %block: ptr.constant = launch arguments
        %out: ptr.global = load %block align 8
        jump loop
      loop:
        %a: i32 = phi [entry: i32 1], [loop: %b]
        %b: i32 = phi [entry: i32 2], [loop: %a]
        %again: i1 = phi [entry: i1 1], [loop: i1 0]
        branch %again, loop, done
      done:
        store %out, %b align 4
        return
      }
      kernel @k {"name":"k","args":[{"kind":"buffer","offset":0}],"argumentBytes":8}`);
    const out = new Int32Array(1);
    interpret(module, "k", 1, [out]);
    expect(out[0]).toBe(1);
  });

  test("fuses mad and flushes subnormals when asked", () => {
    const source = "kernel void k(global float *x) { x[0] = mad(x[0], x[0], x[1]); x[2] *= x[3]; }";
    const run = (settings: object) => {
      const x = Float32Array.of(4097, -16785408, 2 ** -100, 2 ** -30);
      interpret(source, "k", 1, [x], settings);
      return [x[0], x[2]];
    };
    expect(run({})).toEqual([1, 2 ** -130]);
    expect(run({ hasFma: false, options: "-cl-denorms-are-zero" })).toEqual([0, 0]);
  });

  test("gives what the kernel printed", () => {
    const source = 'kernel void k(void) { printf("%s %d;", "item", (int)get_global_id(0)); }';
    expect(interpret(source, "k", 2, [])).toBe("item 0;item 1;");
  });

  test.each([
    [
      "p[id + 1] = 1;",
      "work-item (1,0,0) at test.cl:2: 4 bytes at offset 8 are out of bounds of 'p'",
    ],
    ["p[id - 1] = 1;", "4 bytes at offset -4 are out of bounds of 'p' (8 bytes)"],
    ["int a[2]; a[id + 1] = 1;", "out of bounds of a private variable"],
    ["*(global int *)((global char *)p + id) = 1;", "offset 1 of 'p' is not aligned to 4 bytes"],
    ["*(global int *)0 = 1;", "there is no memory at 0x0"],
    ["if (id == 1) wait();", "divergent barrier"],
    ["if (id == 1) wait(); else wait();", "divergent barrier"],
  ])("catches %s", (body, message) => {
    const source = `void wait(void) { barrier(CLK_LOCAL_MEM_FENCE); }
      kernel void k(global int *p) { int id = get_local_id(0); ${body} }`;
    expect(() => interpret(source, "k", { global: [2], local: [2] }, [new Int32Array(2)])).toThrow(
      message,
    );
  });
});
