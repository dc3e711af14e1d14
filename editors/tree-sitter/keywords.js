// The keywords, for both grammars and their tests.

export const ITEM_KEYWORDS = [
  "import", "inputs", "outputs", "relation", "function", "formula", "machine", "lts", "hypothesis",
  "pair", "suite", "criterion", "reduction", "let", "assert", "show",
];
export const OTHER_KEYWORDS = [
  "for", "with", "is", "not", "under", "via", "if", "then", "else", "or", "and", "in", "true",
  "false", "Class",
];
/** These are names wherever the grammar does not show them. */
export const SOFT_KEYWORDS = [
  "on", "to", "than", "as", "distinguishes", "confuses", "assumes", "excludes", "weight", "initial",
  "state", "var", "clock", "magnitude", "after", "tau",
];
/** What may follow `assert`. */
export const KINDS = [
  "suite", "pair", "machine", "lts", "function", "criterion", "hypothesis", "reduction",
];
