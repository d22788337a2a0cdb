import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { files: ["app/web/assemble.js", "tests/web/**"], languageOptions: { globals: globals.node } },
  {
    files: ["app/web/page/**", "tests/web/**"],
    languageOptions: { globals: { ...globals.browser, createEngine: "readonly" } },
  },
  {
    rules: {
      eqeqeq: "error",
      "prefer-const": "error",
      "no-eval": "error",
      "no-new-func": "error",
      "max-len": ["error", 125],
      // A lesson's text stays text.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML", "write"].map((property) => ({ property })),
      ],
    },
  },
];
