root: true
extends: eslint:recommended
env: {browser: true, es2020: true}
parserOptions: {sourceType: module}
globals: {Chart: readonly, L: readonly, TextDecoderStream: readonly}
rules:
  eqeqeq: error
  indent: [error, 2]
  max-len: [error, {code: 100}]
  no-eval: error
  no-shadow: error
  no-var: error
  prefer-const: error
  quotes: [error, single]
  semi: error
  # It takes any assignment after an await for a race.
  require-atomic-updates: "off"
  # Cameras' names must never become markup.
  no-restricted-syntax:
    - error
    - AssignmentExpression[left.property.name=/^(inner|outer)HTML$/]
    - CallExpression[callee.property.name=/^(insertAdjacentHTML|write)$/]
