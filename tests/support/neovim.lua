-- Works on the example project as a person would, after the manual's own set-up lines, and prints what it saw.

local function wait(what, holds)
  assert(vim.wait(60000, holds, 10), "still waiting for " .. what)
end

local function go_to(text)
  vim.cmd.edit("flows/booking.flow")
  assert(vim.fn.search(text, "cw") > 0, "no " .. text)
end

local function rename(text, name)
  go_to(text)
  vim.lsp.buf.rename(name)
  wait("the rename of " .. text, function() return vim.api.nvim_get_current_line():find(name, 1, true) end)
  vim.cmd.wall()
end

local seen = {}
go_to("Check the Breakfast")
wait("the server", function() return #vim.lsp.get_clients({ bufnr = 0 }) > 0 end)

local row = vim.fn.line(".")
vim.fn.append(row, '  Type "😀" into the {input.gest} field')
wait("a diagnostic", function() return #vim.diagnostic.get(0) > 0 end)
local found = vim.diagnostic.get(0)[1]
seen.diagnostic = { found.code, vim.fn.getline(found.lnum + 1):sub(found.col + 1, found.end_col) }

vim.fn.setline(row + 1, "  Click the Conf")
local asked = { textDocument = vim.lsp.util.make_text_document_params(), position = { line = row, character = 16 } }
local _, answer = next(vim.lsp.buf_request_sync(0, "textDocument/completion", asked, 60000))
vim.lsp.util.apply_text_edits({ answer.result.items[1].textEdit }, vim.api.nvim_get_current_buf(), "utf-16")
seen.completed = vim.fn.getline(row + 1)
vim.cmd((row + 1) .. "delete | write | edit flows/desk.flow")

wait("the second buffer", function() return #vim.lsp.get_clients({ bufnr = 0 }) > 0 end)
vim.fn.search("Book a room")
vim.lsp.buf.definition()
wait("the definition", function() return vim.fn.expand("%:t") == "booking.flow" end)
seen.definition = vim.api.nvim_get_current_line()

rename("room}", "suite")
rename("the Breakfast checkbox", "the meal box")
io.stdout:write(vim.json.encode(seen))
