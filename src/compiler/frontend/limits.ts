/** The sizes beyond which the front end refuses a program. docs/language.md lists them. */

/**
 * Of brackets, statements, unary and postfix operators, declarators and types. The front end
 * recurses only on what this bounds, and walks chains of operators and of `else if` in loops.
 */
export const MAX_NESTING = 256;

/** A type may describe a whole buffer, and its offsets must stay exact in a JavaScript number. */
export const MAX_TYPE_BYTES = 2 ** 40;

export const MAX_VARIABLE_BYTES = 2 ** 30;

/** Of all `__constant` and `__global` variables together, whose bytes the compiler holds in memory. */
export const MAX_STATIC_BYTES = 2 ** 28;

export const MAX_ALIGNMENT = 2 ** 16;
