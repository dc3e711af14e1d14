---@type vim.lsp.Config
return {
  cmd = { "tspec", "lsp" },
  filetypes = { "tspec" },
  root_markers = { ".git" },
  -- Verdicts are inlay hints, which Neovim hides unless it is told otherwise.
  on_attach = function(_, buffer)
    vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
  end,
}
