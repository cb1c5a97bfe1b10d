import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import { configs as lit } from 'eslint-plugin-lit';
import { configs as wc } from 'eslint-plugin-wc';
import typescript from 'typescript-eslint';

export default defineConfig({ ignores: ['src/api/types.ts'] }, js.configs.recommended, {
  files: ['src/**/*.ts'],
  extends: [typescript.configs.strictTypeChecked, lit['flat/recommended'], wc['flat/recommended']],
  languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
  rules: {
    '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
    '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
    // Lit binds a template's event listeners to the element.
    '@typescript-eslint/unbound-method': 'off',
    // Names, paths and source come from someone else's logdir, and must stay text.
    'no-restricted-imports': ['error', { patterns: ['lit/directives/unsafe-*'] }],
    'no-restricted-properties': ['error', { property: 'innerHTML' }, { property: 'insertAdjacentHTML' }],
  },
});
