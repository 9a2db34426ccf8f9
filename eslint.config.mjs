import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  {
    languageOptions: { ecmaVersion: 2022, globals: globals.browser },
    rules: {
      // The plain form, since students read this code.
      curly: ["error", "multi-line"],
      eqeqeq: ["error", "always", { null: "ignore" }],
      "max-depth": ["error", 3],
      "max-nested-callbacks": ["error", 2],
      "no-multi-assign": "error",
      "no-nested-ternary": "error",
      "no-return-assign": ["error", "always"],
      "no-sequences": "error",
      "no-shadow": "error",
      "no-unused-expressions": "error",
      "no-var": "error",
      "one-var": ["error", "never"],
      "prefer-const": "error",
      // Globals of the window that a forgotten variable would silently stand for.
      "no-restricted-globals": ["error", "close", "event", "length", "name", "open", "status", "top"],
    },
  },
  {
    // These are pasted into a page's <script>.
    files: ["backprop_lab/server/template/*.js", "backprop_lab/site/page/recovery.js"],
    languageOptions: { sourceType: "script" },
  },
  {
    // What index.html, RequireJS and the build provide.
    files: ["backprop_lab/site/page/**/*.js"],
    ignores: ["backprop_lab/site/page/recovery.js"],
    languageOptions: {
      globals: {
        ...{ showFailure: false, showFailedDownload: false, showStage: false },
        ...{ noteFailedDownload: false, recovered: false },
        ...{ requirejs: false, BUILD: false, SIZES: false },
      },
    },
  },
  { files: ["backprop_lab/site/*.mjs"], languageOptions: { globals: globals.node } },
];
