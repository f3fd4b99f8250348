/** The atomic functions. An atomic type is its plain type here, and orders and scopes are `int`. */
import { type BuiltinTable, floatScalars, type Row, writableSpaces } from "../rows.js";

const A = ["global", "local", "generic"];
const integers = ["int", "uint", "long", "ulong"];
const numbers = [...integers, ...floatScalars];

function row(signature: string, symbol: string, over: Row["over"]): Row {
  return { signature, over: { A, ...over }, symbol: `${symbol}__T__A`, whole: true };
}

/** The core function and its twin from the extensions. */
function legacy(operation: string, operands: string, T = integers): BuiltinTable {
  const rows = [row(`T(volatile __A T *${operands})`, `__atomic__${operation}`, { T })];
  return { [`atomic_${operation}`]: rows, [`atom_${operation}`]: rows };
}

/** A function from C11, whose `_explicit` twin also takes `orders`, and perhaps a scope. */
function c11(
  name: string,
  signature: string,
  stem: string,
  over: Row["over"],
  orders = "int",
): BuiltinTable {
  const form = (suffix: string, more: string): Row =>
    row(signature.replace(")", `${more})`), `__atomic_${stem}__${suffix}`, over);
  return {
    [`atomic_${name}`]: [form("plain", "")],
    [`atomic_${name}_explicit`]: [
      form("ordered", `, ${orders}`),
      form("scoped", `, ${orders}, int`),
    ],
  };
}

function fetchAnd(operation: string): BuiltinTable {
  return c11(`fetch_${operation}`, "T(volatile __A T *, T)", `update__${operation}`, {
    T: integers,
  });
}

function compareExchange(name: string): BuiltinTable {
  const over = { T: numbers, A2: writableSpaces };
  return c11(name, "bool(volatile __A T *, __A2 T *, T)", "compare_exchange__A2", over, "int, int");
}

export const atomicBuiltins: BuiltinTable = {
  ...legacy("add", ", T"),
  ...legacy("sub", ", T"),
  ...legacy("min", ", T"),
  ...legacy("max", ", T"),
  ...legacy("and", ", T"),
  ...legacy("or", ", T"),
  ...legacy("xor", ", T"),
  ...legacy("xchg", ", T", [...integers, "float"]),
  ...legacy("inc", ""),
  ...legacy("dec", ""),
  ...legacy("cmpxchg", ", T, T"),

  atomic_init: [row("void(volatile __A T *, T)", "__atomic_init", { T: numbers })],
  atomic_work_item_fence: [{ signature: "void(uint, int, int)", symbol: "__NAME", whole: true }],
  ...c11("load", "T(volatile __A T *)", "load", { T: numbers }),
  ...c11("store", "void(volatile __A T *, T)", "store", { T: numbers }),
  ...c11("exchange", "T(volatile __A T *, T)", "update__xchg", { T: numbers }),
  ...compareExchange("compare_exchange_strong"),
  ...compareExchange("compare_exchange_weak"),
  ...fetchAnd("add"),
  ...fetchAnd("sub"),
  ...fetchAnd("min"),
  ...fetchAnd("max"),
  ...fetchAnd("and"),
  ...fetchAnd("or"),
  ...fetchAnd("xor"),
  ...c11("flag_test_and_set", "bool(volatile __A T *)", "test_and_set", { T: ["int"] }),
  ...c11("flag_clear", "void(volatile __A T *)", "clear", { T: ["int"] }),
};
