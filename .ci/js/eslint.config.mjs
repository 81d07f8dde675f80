import { readFileSync } from "node:fs";
import js from "@eslint/js";

export default [
  { ignores: JSON.parse(readFileSync("tsconfig.json", "utf8")).exclude },
  js.configs.recommended,
  {
    // The scripts share one scope, so it is tsc that finds a name that is not defined.
    languageOptions: { sourceType: "script" },
    rules: { "no-undef": "off", "no-unused-vars": ["error", { vars: "local" }], "eqeqeq": "error", "prefer-const": "error" },
  },
];
