-- Works on a spec as a user would, with the plug-in and the real server. .ci/editors runs it.

local folder = vim.fn.tempname() .. " é"
vim.fn.mkdir(folder, "p")
vim.fn.chdir(folder)
local model = {
  "digraph { __start -> shut;",
  "  shut; wide;",
  '  shut -> wide [label="coin/open"];',
  '  shut -> shut [label="push/stay"];',
  '  wide -> wide [label="coin/stay"];',
  '  wide -> shut [label="push/close"];',
  "}",
}
vim.fn.writefile(model, "gate.dot")
vim.fn.writefile({
  "/// The gate.",
  'machine Gate = load("gate.dot");',
  "suite T for Gate = { /* é😀 */ [coin, psuh] };",
  "assert suite T is 2-complete;",
  "assert exists(uio(Gate,   wide));",
}, "main.tspec")

---@param what string
---@param holds fun(): boolean?
local function await(what, holds)
  local function check()
    vim.cmd.redraw()
    return holds() == true
  end
  if not vim.wait(30000, check, 20) then
    local text = table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), "\n")
    error(("never came: %s\n%s\n%s"):format(what, text, vim.inspect(vim.diagnostic.get(0))))
  end
  io.write("ok: ", what, "\n")
end

---@param text string
local function go_to(text)
  assert(vim.fn.search("\\V\\C" .. text, "cw") > 0, text)
end

---@return string
local function codes()
  return vim.iter(vim.diagnostic.get(0)):map(function(found) return found.code end):join(" ")
end

---@return string
local function hints()
  local all = vim.lsp.inlay_hint.get({ bufnr = 0 })
  table.sort(all, function(a, b) return a.inlay_hint.position.line < b.inlay_hint.position.line end)
  return vim.iter(all):map(function(hint) return hint.inlay_hint.label end):join(", ")
end

---@param text string
local function await_hover(text)
  vim.lsp.buf.hover()
  await("a hover with " .. text, function()
    local window = vim.b.lsp_floating_preview
    local lines = window and vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, true)
    return lines and table.concat(lines, "\n"):find(text, 1, true) ~= nil
  end)
  vim.api.nvim_win_close(vim.b.lsp_floating_preview, true)
  vim.wait(50)
end

local function fix()
  local tick = vim.b.changedtick
  vim.lsp.buf.code_action({ apply = true })
  await("a quick fix", function() return vim.b.changedtick > tick end)
end

vim.cmd.edit("main.tspec")
await("the misspelling", function() return codes() == "E0204" end)
local slip = vim.diagnostic.get(0)[1]
assert(vim.api.nvim_buf_get_text(0, slip.lnum, slip.col, slip.end_lnum, slip.end_col, {})[1] == "psuh")
go_to("psuh")
fix()
await("the verdicts", function() return codes() == "refuted" and hints() == "✗ refuted, ✓ proved" end)

go_to("complete")
await_hover("The shortest test that exposes it")
go_to("Gate,")
await_hover("2 states, 2 inputs and 3 outputs")
await("colours", function()
  local token = (vim.lsp.semantic_tokens.get_at_pos() or {})[1]
  return token and token.type == "class"
end)

while codes() == "refuted" do
  local before = vim.diagnostic.get(0)[1].message
  go_to("complete")
  fix()
  await("the next verdict", function()
    local found = vim.diagnostic.get(0)[1]
    return (found and found.message ~= before) or hints() == "✓ proved, ✓ proved"
  end)
end

go_to("Gate,")
vim.lsp.buf.rename("Tür")
await("the new name", function() return vim.fn.getline(2) == 'machine Tür = load("gate.dot");' end)
vim.lsp.buf.format()
assert(vim.fn.getline("$") == "assert exists(uio(Tür, wide));", vim.fn.getline("$"))

vim.fn.append("$", "show run(Tür, [pu")
vim.fn.cursor(vim.fn.line("$"), 999)
local client = vim.lsp.get_clients({ name = "tspec" })[1]
local place = vim.lsp.util.make_position_params(0, client.offset_encoding)
assert(client:request_sync("textDocument/completion", place, 30000).result.items[1].label == "push")
vim.cmd("$delete")

model[2] = "  shut; wide; spare;"
vim.fn.append("$", "assert size(Tür.states) == 2;")
await("a new assertion", function() return hints() == "✓ proved, ✓ proved, ✓ proved" end)
vim.fn.writefile(model, "gate.dot")
await("the change on disk", function() return vim.endswith(hints(), "✗ refuted") end)

go_to("wide")
vim.lsp.buf.definition()
await("the state in the model", function()
  return vim.fn.expand("%:t") == "gate.dot" and vim.fn.expand("<cword>") == "wide" and vim.fn.line(".") == 2
end)
