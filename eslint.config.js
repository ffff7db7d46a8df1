import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/", "**/bundles/", "fixtures/matching/built/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  {
    files: [
      "runtime/**/*.js",
      "mcp/**/*.js",
      "examples/*/site/**/*.js",
      "fixtures/**/*.js",
      "fixtures/matching/capture.mjs",
    ],
    languageOptions: { globals: globals.browser },
  },
  { files: ["**/*.mjs", "runtime/operations/**/*.js", "npm/*.js"], languageOptions: { globals: globals.node } },
];
