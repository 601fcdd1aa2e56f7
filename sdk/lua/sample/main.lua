-- The window: keys in, squares out, and the leaderboard. The rules are in rules.lua.
local runjudge = require("runjudge")
local Snake = require("rules")

local SERVER = os.getenv("RUNJUDGE_URL") or "http://127.0.0.1:8080"
local STEP, CELL = 1 / 60, 24

local manifest = runjudge.from_json(love.filesystem.read("game.json"))
local client, game
local recorder, playback -- while playing; while watching
local entries, status, unplayed_time = {}, "", 0

local function show_board()
    client:entries(manifest.id, {limit = 10}, function(reply) entries = reply.body.entries or {} end)
end

local function play(ticket)
    recorder, playback = runjudge.Recorder.new(manifest, {ticket = ticket}), nil
    game, status = Snake.new(recorder), ""
end

local function watch(reply)
    status = reply.detail
    if not reply.ok then return end
    recorder, playback = nil, runjudge.Playback.new(reply.body, manifest)
    game = Snake.new(playback)
end

local function finish()
    client:submit(manifest.id, recorder:replay(game:score()), function(reply)
        status = reply.ok and "Your run is " .. reply.body.status .. "."
            or (reply.queued and "Saved for later. " or "") .. reply.detail
        print(status)
        show_board()
    end)
    recorder = nil
end

local function read_buttons()
    local buttons = 0
    for bit, key in ipairs(manifest.buttons) do
        if love.keyboard.isDown(key) then buttons = buttons + 2 ^ (bit - 1) end
    end
    return buttons
end

-- Live play and playback differ only in where the lanes come from.
local function step()
    local lanes = playback and playback:next()
    if lanes then return game:step(lanes) end
    lanes = {read_buttons()}
    if not (recorder and recorder:record(lanes)) then return end
    local outcome = game:step(lanes)
    if recorder:hash_due() then recorder:add_hash(game:hash()) end
    client:seal(recorder)
    if outcome ~= "playing" then finish() end
end

local function welcome(reply)
    status = reply.ok and "Welcome, " .. reply.body.name .. "." or reply.detail
end

local function show_link_code(reply)
    status = reply.ok and "On your other device: --link " .. reply.body.code or "Play here first."
end

local function open_browser(begun)
    status = "Go on in your browser, which should show " .. begun.check .. "."
    love.system.openURL(begun.url)
end

function love.load(arguments)
    client = runjudge.Client.new(SERVER)
    if arguments[1] == "--link" then
        client:link(arguments[2] or "", welcome)
    elseif arguments[1] == "--sign-in" then
        client:sign_in(arguments[2] or "", open_browser, welcome)
    else
        client.name = arguments[1] or os.getenv("USER")
    end
    client:flush(show_board)
end

function love.update(elapsed)
    client:update()
    unplayed_time = math.min(unplayed_time + elapsed, 0.25)
    while unplayed_time >= STEP do
        unplayed_time = unplayed_time - STEP
        step()
    end
end

function love.keypressed(key)
    if key == "return" then
        client:ticket(manifest.id, play)
    elseif key == "w" and entries[1] then
        client:download(entries[1].run, watch)
    elseif key == "l" then
        client:link_code(show_link_code)
    elseif key == "p" and recorder then
        recorder.paused = not recorder.paused
    end
end

local function draw_cell(cell, ...)
    love.graphics.setColor(...)
    love.graphics.rectangle("fill", cell.x * CELL + 1, cell.y * CELL + 1, CELL - 2, CELL - 2)
end

function love.draw()
    love.graphics.setColor(0.11, 0.13, 0.21)
    love.graphics.rectangle("fill", 0, 0, Snake.SIZE * CELL, Snake.SIZE * CELL)
    if game then
        draw_cell(game.apple, 0.9, 0.33, 0.24)
        for _, part in ipairs(game.body) do draw_cell(part, 0.37, 0.83, 0.55) end
    end
    local lines = {
        "Enter: play    Arrows: turn    P: pause", "W: watch the best run", "L: link another device", "",
        "Score: " .. (game and game:score() or 0), status, "",
    }
    for _, entry in ipairs(entries) do
        lines[#lines + 1] = ("%d.  %d  %s"):format(entry.rank, entry.value, entry.player.name)
    end
    love.graphics.setColor(1, 1, 1)
    love.graphics.printf(table.concat(lines, "\n"), Snake.SIZE * CELL + 16, 16, 250)
end
