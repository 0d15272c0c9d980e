import {createRequire} from 'node:module';

// scripts/lint installs ESLint there.
const js = createRequire(new URL('.tools/node/', import.meta.url))('@eslint/js');

export default [
    js.configs.recommended,
    {languageOptions: {globals: {ARGV: 'readonly', print: 'readonly', printerr: 'readonly'}}},
];
