import js from "@eslint/js";

export default [
  js.configs.recommended,
  {
    // The page's scripts share one scope, so it is tsc that knows which names are defined.
    languageOptions: {sourceType: "script"},
    rules: {"no-undef": "off", "no-unused-vars": ["error", {vars: "local"}]},
  },
];
