vim.bo.commentstring = "// %s"
vim.bo.comments = "s1:/*,mb:*,ex:*/,://"
vim.bo.expandtab = true
vim.bo.shiftwidth = 4
vim.bo.softtabstop = 4
vim.bo.smartindent = true

-- Until the parser is built, the colours are those that the server sends.
if vim.treesitter.language.add("tspec") then
  vim.treesitter.start()
end
