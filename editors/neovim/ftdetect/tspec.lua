vim.filetype.add({ extension = { tspec = "tspec" } })
