-- The parser and its queries are in the folder beside this plug-in's.
local editors = vim.fn.fnamemodify(vim.fn.resolve(debug.getinfo(1, "S").source:sub(2)), ":p:h:h:h")
vim.opt.runtimepath:append(vim.fs.joinpath(editors, "tree-sitter"))

vim.lsp.enable("tspec")
