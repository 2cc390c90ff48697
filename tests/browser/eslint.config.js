// For all of the project's JavaScript. Run ESLint from the top folder, with --config.
import js from "@eslint/js";
import globals from "globals";

const MARKUP_SINKS = ["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe", "createContextualFragment"];

export default [
    js.configs.recommended,
    {
        rules: {
            eqeqeq: "error",
            "no-eval": "error",
            "no-var": "error",
            "prefer-const": "error",
            "no-restricted-syntax": [
                "error",
                {
                    selector: `Identifier[name=/^(${MARKUP_SINKS.join("|")})$/]`,
                    message: "Text must stay text: build nodes instead.",
                },
            ],
        },
    },
    { files: ["server/*/page/**", "tests/browser/**"], languageOptions: { globals: globals.browser } },
    { ignores: ["server/*/page/**"], languageOptions: { globals: globals.node } },
];
