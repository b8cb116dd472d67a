import js from "@eslint/js";

export default [
  { ignores: ["target/"] },
  js.configs.recommended,
  {
    ignores: ["eslint.config.js"],
    languageOptions: { sourceType: "script" },
    rules: {
      // The page script is many files in one scope, called from Rust. `tsc` checks its names.
      "no-undef": "off",
      "no-unused-vars": ["error", { vars: "local" }],
      eqeqeq: "error",
      "no-var": "error",
    },
  },
  { files: ["commands/agents/*.js", "**/*.mjs"], languageOptions: { sourceType: "module" } },
];
