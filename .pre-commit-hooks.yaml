- id: fuzzylang-fmt
  name: fuzzylang fmt
  description: Lay rule files out in the standard way.
  entry: fuzzylang fmt
  language: python
  files: \.fuzz$

- id: fuzzylang-check
  name: fuzzylang check
  description: Find errors, gaps, conflicts and broken promises in rule files.
  entry: fuzzylang check
  language: python
  files: \.fuzz$

- id: fuzzylang-test
  name: fuzzylang test
  description: Run the tests in rule files.
  entry: fuzzylang test
  language: python
  files: \.fuzz$
