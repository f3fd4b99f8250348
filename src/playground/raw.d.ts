/** A file's text, as the bundler and the test runner both give it. */
declare module "*?raw" {
  const text: string;
  export default text;
}
