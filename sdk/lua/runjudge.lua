-- runjudge for Lua: one module. Recording and the client need LÖVE 11 or later; Playback, verify
-- and hash_text also run in plain LuaJIT, which is all that the server needs.
--
--   local runjudge = require("runjudge")
--   local client = runjudge.Client.new("http://scores.example.com", {name = "ada"})
--   client:ticket("my-board", function(ticket)                  -- nil when offline
--       recorder = runjudge.Recorder.new(manifest, {ticket = ticket})
--   end)
--   -- in love.update, client:update(); and for each fixed step:
--   if recorder:record({buttons}) then game:step({buttons}) end
--   client:seal(recorder)
--   -- at the end:
--   client:submit("my-board", recorder:replay(game:score()), function(reply) end)

local runjudge = {}

local CHARS = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz-_"

local function class()
    local methods = {}
    methods.__index = methods
    return methods
end

local function set(...)
    local members = {}
    for _, member in ipairs({...}) do members[member] = true end
    return members
end

local function sha256(text)
    return love.data.encode("string", "hex", love.data.hash("sha256", text))
end

-- A 16-digit hash of a game's state, given as text. Every product fits a double exactly.
function runjudge.hash_text(text)
    local high, low = 1, 1
    for i = 1, #text do
        high = (high * 48271 + text:byte(i)) % 2147483647
        low = (low * 69621 + text:byte(i)) % 2147483629
    end
    return ("%08x%08x"):format(high, low)
end

---- JSON ----

-- An empty table is written as an object.
function runjudge.to_json(value)
    if type(value) == "string" then
        local escaped = value:gsub('[%z\1-\31"\\]', function(c) return ("\\u%04x"):format(c:byte()) end)
        return '"' .. escaped .. '"'
    elseif type(value) ~= "table" then
        return type(value) == "number" and ("%.17g"):format(value) or tostring(value)
    end
    local parts = {}
    if #value > 0 then
        for i, item in ipairs(value) do parts[i] = runjudge.to_json(item) end
        return "[" .. table.concat(parts, ",") .. "]"
    end
    for key, item in pairs(value) do
        parts[#parts + 1] = runjudge.to_json(tostring(key)) .. ":" .. runjudge.to_json(item)
    end
    return "{" .. table.concat(parts, ",") .. "}"
end

local function utf8_char(code)
    if code < 0x80 then return string.char(code) end
    local tail, room = "", 0x40
    while code >= room do
        tail = string.char(0x80 + code % 0x40) .. tail
        code, room = math.floor(code / 0x40), room / 2
    end
    return string.char(0x100 - 2 * room + code) .. tail
end

local ESCAPES = {b = "\b", f = "\f", n = "\n", r = "\r", t = "\t"}

-- Each reader takes a position, and returns the value there and the position after it.
local function read_string(text, at)
    local parts = {}
    while true do
        local stop = assert(text:find('["\\]', at))
        parts[#parts + 1] = text:sub(at, stop - 1)
        if text:byte(stop) == 34 then return table.concat(parts), stop + 1 end
        local escape, code = text:sub(stop + 1, stop + 1), tonumber(text:sub(stop + 2, stop + 5), 16)
        at = stop + (escape == "u" and 6 or 2)
        local low = escape == "u" and text:match("^\\u([dD][c-fC-F]%x%x)", at)
        if low then code, at = 0x10000 + (code - 0xD800) * 0x400 + tonumber(low, 16) - 0xDC00, at + 6 end
        parts[#parts + 1] = escape == "u" and utf8_char(code) or ESCAPES[escape] or escape
    end
end

local function read_value(text, from)
    local first, at = text:match("^%s*(.)()", from)
    if first == '"' then return read_string(text, at) end
    if first ~= "{" and first ~= "[" then
        local word, after = text:match("^([%w.+-]+)()", at - 1)
        if word == "null" then return nil, after end
        return word == "true" or (word ~= "false" and assert(tonumber(word))), after
    end
    local result, count = {}, 0
    local empty = text:match("^%s*[]}]()", at)
    if empty then return result, empty end
    repeat
        count = count + 1
        local key, separator = count
        if first == "{" then
            key, at = read_value(text, at)
            at = assert(text:match("^%s*:()", at))
        end
        result[key], at = read_value(text, at)
        separator, at = text:match("^%s*([],}])()", at)
    until assert(separator) ~= ","
    return result, at
end

-- The table that the text holds, or nil.
function runjudge.from_json(text)
    local ok, value = pcall(read_value, text, text and text:match("^\239\187\191()") or 1)
    return ok and type(value) == "table" and value or nil
end

---- Recording, playing back, verifying ----

local Recorder = class()
runjudge.Recorder = Recorder

-- Options: ticket, seed, players, start, hash_every. The seed is the ticket's, else the one
-- given, else random. While `paused` is true, record() takes nothing.
function Recorder.new(manifest, options)
    options = options or {}
    local self = setmetatable({
        manifest = manifest, ticket = options.ticket, players = options.players or 1,
        seed = options.ticket and options.ticket.seed or options.seed or love.math.random(0, 2 ^ 31 - 1),
        start = {}, hash_every = options.hash_every or 60, hashes = {},
        frames = 0, paused = false, lanes = {}, stretches = {}, sealed = 0,
    }, Recorder)
    -- The verifier's game is given every start value, so the live one must be too.
    for _, value in ipairs(manifest.start or {}) do
        self.start[value.name] = value.default or math.min(math.max(0, value.min), value.max)
    end
    for name, value in pairs(options.start or {}) do self.start[name] = value end
    local buttons = #manifest.buttons
    for _ = 1, self.players do
        table.insert(self.lanes, {min = 0, max = 2 ^ buttons - 1, size = math.ceil(buttons / 8)})
        for _, axis in ipairs(manifest.axes or {}) do
            local size = axis.min >= -128 and axis.max <= 127 and 1 or 2
            table.insert(self.lanes, {min = axis.min, max = axis.max, size = size})
        end
    end
    return self
end

-- Takes each player's buttons and then axes. Step the game only if this returns true.
function Recorder:record(values)
    if self.paused or self.frames >= (self.manifest.max_frames or 216000) then return false end
    local row, bytes = {}, {}
    for i = 1, math.max(#self.lanes, #values) do
        local lane, value = self.lanes[i], values[i] or 0
        if not lane or value % 1 ~= 0 or value < lane.min or value > lane.max then
            error(("runjudge: frame %d, lane %d: %s is not in game.json's range")
                :format(self.frames, i - 1, value), 2)
        end
        row[i] = ("%d"):format(value)
        for byte = 0, lane.size - 1 do bytes[#bytes + 1] = math.floor(value / 256 ^ byte) % 256 end
    end
    local last, text = self.stretches[#self.stretches], table.concat(row, ",")
    if last and last.text == text then
        last.count = last.count + 1
    else
        table.insert(self.stretches, {count = 1, text = text, bytes = string.char(unpack(bytes))})
    end
    self.frames = self.frames + 1
    return true
end

-- After a step: should add_hash() be given the state's hash now?
function Recorder:hash_due()
    return self.hash_every > 0 and self.frames == (#self.hashes + 1) * self.hash_every
end

function Recorder:add_hash(hash)
    table.insert(self.hashes, hash)
end

local WRITERS = {
    bytes = function(stretch) return stretch.bytes:rep(stretch.count) end,
    rle = function(stretch) return stretch.count .. ":" .. stretch.text end,
    chars = function(stretch) return CHARS:sub(stretch.text + 1, stretch.text + 1):rep(stretch.count) end,
}

local function write(recorder, encoding)
    local items = {}
    for i, stretch in ipairs(recorder.stretches) do items[i] = WRITERS[encoding](stretch) end
    return table.concat(items, encoding == "rle" and " " or "")
end

-- Will the next take_seal() give one?
function Recorder:seal_due()
    local every = self.ticket and self.ticket.seal_every or 0
    return every > 0 and self.frames >= self.sealed - self.sealed % every + every
end

-- The seal that is due, once; else nil.
function Recorder:take_seal()
    if not self:seal_due() then return nil end
    self.sealed = self.frames
    return {frame = self.frames, hash = sha256(write(self, "bytes"))}
end

-- Encodings: chars (the default where it fits), rle (the default elsewhere) and bytes.
function Recorder:replay(score, encoding)
    if encoding ~= "bytes" then
        local fits_chars = #self.lanes == 1 and self.lanes[1].max < 64
        encoding = fits_chars and encoding ~= "rle" and "chars" or "rle"
    end
    local inputs, hashed = write(self, encoding), #self.hashes > 0 or nil
    return {
        format = 1, game = self.manifest.id, version = self.manifest.version, seed = self.seed,
        players = self.players, start = self.start, score = score, frames = self.frames,
        encoding = encoding, ticket = self.ticket and self.ticket.id,
        inputs = encoding == "bytes" and love.data.encode("string", "base64", inputs) or inputs,
        hash_every = hashed and self.hash_every, hashes = hashed and self.hashes,
    }
end

-- The run so far, for Recorder.resume() and for Playback.
function Recorder:save()
    local saved = self:replay(0, "rle")
    saved.hash_every, saved.seal_every = self.hash_every, self.ticket and self.ticket.seal_every or 0
    saved.hashes = self.hashes[1] and {}
    for i, hash in ipairs(self.hashes) do saved.hashes[i] = hash end
    return saved
end

local function record_saved(manifest, saved)
    local self = Recorder.new(manifest, {
        seed = saved.seed, players = saved.players, start = saved.start, hash_every = saved.hash_every,
        ticket = saved.ticket and {id = saved.ticket, seed = saved.seed, seal_every = saved.seal_every},
    })
    for lanes in runjudge.Playback.next, runjudge.Playback.new(saved, manifest) do self:record(lanes) end
    for i, hash in ipairs(saved.hashes or {}) do self.hashes[i] = hash end
    self.sealed = self.frames
    return self
end

-- Goes on from what save() gave. Nil if that is damaged, or of another game or version.
function Recorder.resume(manifest, saved)
    if not saved or saved.game ~= manifest.id or saved.version ~= manifest.version then return nil end
    local ok, recorder = pcall(record_saved, manifest, saved)
    return ok and recorder.frames == saved.frames and recorder or nil
end

local Playback = class()
runjudge.Playback = Playback

-- Hands out frames in turn, from a job or from a replay in `rle`, as Client:download() gives it.
-- A replay needs the manifest too, because it leaves out the last lanes where they are 0.
function Playback.new(source, manifest)
    local events, frames = source.events, source.frames
    if not events then
        assert(manifest and source.encoding == "rle", "runjudge: Playback takes a replay in rle and its manifest")
        events, frames = {}, 0
        for count, lanes in source.inputs:gmatch("(%d+):([%d,-]+)") do
            local event = {frames}
            for lane in lanes:gmatch("[^,]+") do event[#event + 1] = tonumber(lane) end
            for i = #event + 1, 1 + source.players * (1 + #(manifest.axes or {})) do event[i] = 0 end
            events[#events + 1], frames = event, frames + count
        end
    end
    return setmetatable({
        seed = source.seed, players = source.players, start = source.start,
        frame = 0, frames = frames, events = events, event = 1,
    }, Playback)
end

-- The next frame's lanes, or nil after the last.
function Playback:next()
    if self.frame >= self.frames then return nil end
    while self.event < #self.events and self.events[self.event + 1][1] <= self.frame do
        self.event = self.event + 1
    end
    self.frame = self.frame + 1
    return {unpack(self.events[self.event], 2)}
end

-- The verifier's side: plays a job on create(setup) and returns the line to print. The game has
-- step(lanes), which returns playing, won, lost or illegal, and score(); it may have hash(),
-- stats() and state(), a table in which `game check` names what differs.
function runjudge.verify(job, create)
    local playback = Playback.new(job)
    local game, outcome, hashes = create(playback), "playing", {}
    while outcome == "playing" and playback.frame < playback.frames do
        outcome = game:step(playback:next())
        if outcome == "illegal" then
            return ('RESULT {"illegal": "frame %d breaks the rules"}'):format(playback.frame - 1)
        end
        -- A bug in the game must fail the run, and not pass for a lower score.
        if outcome ~= "playing" and outcome ~= "won" and outcome ~= "lost" then
            error(("frame %d: step() gave %s, not an outcome"):format(playback.frame - 1, tostring(outcome)))
        end
        if game.hash and job.hash_every > 0 and playback.frame % job.hash_every == 0 then
            hashes[#hashes + 1] = game:hash()
        end
    end
    return "RESULT " .. runjudge.to_json({
        score = game:score(), frames = playback.frame, outcome = outcome,
        hashes = hashes[1] and hashes, stats = game.stats and game:stats(),
        state = job.state and game.state and game:state() or nil,
    })
end

---- The client ----

-- Each request has a thread, because both HTTP modules block. LÖVE 11 ships only the plain one.
local REQUEST_THREAD = [[
local answers, url, method, token, body, timeout = ...
local headers = {["Content-Length"] = #body, Authorization = token ~= "" and "Bearer " .. token or nil}
local ok, status, text, received = pcall(function()
    if url:find("^https:") then
        return require("https").request(url, {method = method, headers = headers, data = body ~= "" and body or nil})
    end
    local http, ltn12, chunks = require("socket.http"), require("ltn12"), {}
    http.TIMEOUT = timeout
    local _, status, received = http.request({
        url = url, method = method, headers = headers, redirect = false,
        source = ltn12.source.string(body), sink = ltn12.sink.table(chunks),
    })
    return status, table.concat(chunks), received
end)
local answer = {status = ok and tonumber(status) or 0, text = text or "", cause = tostring(status)}
for name, value in pairs(received or {}) do
    if name:lower() == "retry-after" then answer.retry_after = tonumber(value) end
end
answers:push(answer)
]]

local CREATED = set("players", "tickets", "runs")
local NO_ANSWER, BUSY = set("offline", "bad_reply"), set(408, 429, 502, 503, 504)
local REFUSED = set(400, 403, 409, 413, 422)
local MENDABLE = set("bad_reply", "name_taken", "sign_in_required", "unknown_version")
local SOON = 1 -- seconds from a start or a sign-in until the queue is looked at
local PATIENCE = 20 -- how many times longer a run waits when the server is there, and cannot take it yet
local SIGN_IN_SECONDS = 600 -- that a sign-in in a browser lasts
local LOCK_SECONDS = 10 -- after which a lock counts as left behind by a process that died
local REFUSED_SECONDS = 30 * 86400 -- for which a token that the server refuses is kept

-- Might the same request work in a moment?
local function is_transient(reply)
    return NO_ANSWER[reply.code] or BUSY[reply.status]
end

-- Has the server taken the run, or refused it for good?
local function is_settled(reply)
    return reply.ok or (REFUSED[reply.status] and not MENDABLE[reply.code])
end

local function make_reply(status, body, code, detail)
    return {ok = not code, status = status, body = body, code = code or "", detail = detail or "", queued = false}
end

local function escape(text)
    return (tostring(text):gsub("[^%w_.-]", function(c) return ("%%%02X"):format(c:byte()) end))
end

local function sleep(seconds)
    local wake = love.timer.getTime() + seconds
    while love.timer.getTime() < wake do coroutine.yield() end
end

local function merged(value, fields)
    local result = {}
    for key, item in pairs(value) do result[key] = item end
    for key, item in pairs(fields) do result[key] = item end
    return result
end

local function filled(text)
    return text ~= "" and text or nil
end

-- 32 digits. LÖVE has no secure source, so where the system shows none it comes from clocks and addresses.
local function random_hex()
    local source = io.open("/dev/urandom", "rb")
    local bytes = source and source:read(32) or ""
    if source then source:close() end
    local clocks = ("%.17g %.17g %d"):format(love.timer.getTime(), os.clock(), os.time())
    return sha256(bytes .. clocks .. tostring({}) .. tostring(love.thread.newChannel())):sub(1, 32)
end

---- The client's folder ----

local function file_of(client, key)
    return client.folder .. "/" .. key .. ".json"
end

local function load(client, key)
    local file = file_of(client, key)
    return client.unsaved[key] or runjudge.from_json(love.filesystem.read(file))
        or love.filesystem.getInfo(file) and runjudge.from_json(love.filesystem.read(file .. ".new"))
end

-- LÖVE cannot replace a file in one step, so a whole copy stands beside it while it is written.
local function save(client, key, value)
    local file, text = file_of(client, key), runjudge.to_json(value)
    love.filesystem.createDirectory(client.folder)
    local ok, cause = love.filesystem.write(file .. ".new", text)
    if ok then ok, cause = love.filesystem.write(file, text) end
    if ok then love.filesystem.remove(file .. ".new") end
    client.unsaved[key] = not ok and value or nil
    if not ok then print(("runjudge: %s is kept in memory only: %s"):format(key, cause)) end
end

local function remove(client, key)
    client.unsaved[key] = nil
    love.filesystem.remove(file_of(client, key))
    love.filesystem.remove(file_of(client, key) .. ".new")
end

local function keys_from(client, prefix)
    local found, keys = merged(client.unsaved, {}), {}
    for _, file in ipairs(love.filesystem.getDirectoryItems(client.folder)) do
        found[file:match("^(.*)%.json$") or ""] = true
    end
    for key in pairs(found) do
        if key:sub(1, #prefix) == prefix then keys[#keys + 1] = key end
    end
    table.sort(keys)
    return keys
end

-- For a loop over each key and its value, in order, less what is damaged.
local function stored(client, prefix)
    local keys, at = keys_from(client, prefix), 0
    return function()
        while at < #keys do
            at = at + 1
            local value = load(client, keys[at])
            if value then return keys[at], value end
        end
    end
end

-- A process has the lock if it writes a lock file and then finds no other. Gives the key to remove.
local function lock(client)
    while true do
        local own, alone = ("lock-%d-%s"):format(os.time(), random_hex()), true
        save(client, own, {held = true})
        for _, key in ipairs(keys_from(client, "lock-")) do
            if math.abs(os.time() - (tonumber(key:match("%d+")) or 0)) >= LOCK_SECONDS then
                remove(client, key)
            elseif key ~= own then
                alone = false
            end
        end
        if alone then return own end
        remove(client, own)
        love.timer.sleep(tonumber(own:sub(-1), 16) / 1000)
    end
end

---- Whose runs are whose ----

-- A run is {board, replay} with a `guest` name, a `player` id, or the `name` that is yet to be
-- registered. Those of 1.0.0 have no `player` at all, not even "".

local function guest_name(client)
    return client.guest and filled(client.name) or nil
end

local function stored_player(client)
    local player = load(client, "player")
    return player and player.token and player or nil
end

local function set_player(client, player)
    client.player = player
    if client.on_player then client.on_player(player) end
end

-- A client keeps its player. Having none, it takes one that another process has saved since.
local function current(client)
    local player = not client.player and stored_player(client)
    if player then set_player(client, player) end
    return client.player
end

-- Has the queue go out by itself in some seconds.
local function later(client, seconds)
    client.due = love.timer.getTime() + seconds
end

-- Changes runs that are no player's yet.
local function amend(client, chosen, fields)
    for key, run in stored(client, "run-") do
        if not filled(run.player) and chosen(run) then save(client, key, merged(run, fields)) end
    end
end

local function amend_named(client, name, fields)
    amend(client, function(run) return not filled(run.guest) and run.name == name end, fields)
end

-- May the run go out now?
local function is_ours(client, run)
    local player = current(client)
    if filled(run.player) then return player and player.id == run.player end
    local ours = guest_name(client) or player and player.name or filled(client.name)
    return not filled(run.name) or not ours or run.name == ours
end

-- The only way in which the saved player changes. False if their token is not the one expected,
-- which is "" for nobody and nil for anybody.
local function replace(client, expected, player)
    local held = lock(client)
    local before = stored_player(client)
    local as_expected = not expected or expected == (before and before.token or "")
    if as_expected and before and before.id ~= (player or {}).id then
        -- Runs that name nobody, as those of 1.0.0, are this player's and not the next one's.
        amend(client, function(run) return not filled(run.guest) and not filled(run.name) end, {player = before.id})
        remove(client, "player")
    end
    if as_expected and player then save(client, "player", player) end
    remove(client, held)
    return as_expected
end

-- Leaves nothing by which a player could come back unasked.
local function leave(client)
    client.name = nil
    for _, key in ipairs(keys_from(client, "refused-")) do remove(client, key) end
end

local function forget(client, player)
    replace(client, player.token, nil)
    if (client.player or {}).token == player.token then set_player(client, nil) end
end

local function refused_key(player)
    return "refused-" .. sha256(player.id):sub(1, 16)
end

-- Gives one id's runs, proofs and tickets to another.
local function inherit(client, former, heir)
    for key, kept in stored(client, "") do
        if kept.player == former then save(client, key, merged(kept, {player = heir})) end
    end
    for ticket_id, holder in pairs(client.holders) do
        if holder == former then client.holders[ticket_id] = heir end
    end
end

-- Each proof has a file of its own, so two processes that make one at once lose neither.
local function proof_of(client, name)
    for _, kept in stored(client, "guest-") do
        if kept.name == name and not kept.player then return kept.proof end
    end
    local proof = random_hex()
    save(client, "guest-" .. proof, {name = name, proof = proof})
    return proof
end

-- Marks the runs and proofs of a set of names as the player's.
local function claim(client, player, names)
    for key, kept in stored(client, "guest-") do
        if not kept.player and names[kept.name] then save(client, key, merged(kept, {player = player.id})) end
    end
    amend(client, function(run) return names[filled(run.guest) or run.name or ""] end, {guest = "", player = player.id})
    later(client, SOON)
end

---- Requests ----

-- From here to Client.new, functions run in a coroutine, which Client:update() resumes.

local function request(client, method, path, body, token)
    local answers = love.thread.newChannel()
    love.thread.newThread(REQUEST_THREAD):start(
        answers, client.url .. path, method, token or "", body and runjudge.to_json(body) or "", client.timeout)
    -- The `https` module has no timeout, and the plain one's starts anew with each byte. A thread
    -- that is late is left to end by itself.
    local deadline = love.timer.getTime() + client.timeout
    while answers:getCount() == 0 and love.timer.getTime() < deadline do coroutine.yield() end
    local answer = answers:pop() or {status = 0, text = "", cause = "timeout"}
    local status, reply = answer.status
    local parsed = status == 204 and {} or runjudge.from_json(answer.text)
    -- A proxy's own JSON must not pass for a token or a verdict.
    local creates = method == "POST" and CREATED[path:match("[^/]*$")]
    if status == 0 then
        reply = make_reply(0, {}, "offline", "No answer from the server: " .. answer.cause)
    elseif parsed and status < 300 and (parsed.id or not creates) then
        reply = make_reply(status, parsed)
    elseif parsed and status >= 300 and parsed.code and parsed.detail then
        reply = make_reply(status, parsed, parsed.code, parsed.detail)
    else
        local detail = ("The answer (HTTP %d) is not from a runjudge server."):format(status)
        reply = make_reply(status, {}, "bad_reply", detail)
    end
    reply.retry_after = answer.retry_after
    return reply
end

local function retry(client, attempts, attempt, ...)
    for tries = 1, math.huge do
        local reply = attempt(client, ...)
        -- The clock gives the jitter: random() would disturb the game's own random numbers.
        local wait = reply.retry_after or client.backoff * 2 ^ (tries - 1) * (1 + love.timer.getTime() % 1)
        if not is_transient(reply) or tries >= attempts or wait > client.max_wait then return reply end
        sleep(wait)
    end
end

-- A server on the wrong database refuses good tokens. So a client with no player tries those that
-- were set aside. Gives a reply only if it leaves one of them in doubt.
local function revive(client)
    for key, refused in stored(client, "refused-") do
        if current(client) then return nil end
        local reply = request(client, "GET", "/v1/players/me", nil, refused.token)
        if current(client) then return nil end
        if not reply.ok and reply.code ~= "unauthorized" and reply.code ~= "banned" then return reply end
        if reply.code == "unauthorized" and os.time() - (refused.since or 0) > REFUSED_SECONDS then
            remove(client, key)
        end
        local player = {id = refused.id, name = reply.body.name, token = refused.token}
        if reply.ok and reply.body.id and load(client, key) and replace(client, "", player) then
            remove(client, key)
            -- Whoever had their name here meanwhile stood in for them.
            for _, other in stored(client, "refused-") do
                if other.name == player.name then inherit(client, other.id, player.id) end
            end
            amend_named(client, client.name or "", {player = player.id})
            later(client, SOON)
            set_player(client, player)
        end
    end
end

-- Sets aside a token that the server says is nobody's, and follows a rename.
local function check(client, player)
    local reply = request(client, "GET", "/v1/players/me", nil, player.token)
    if reply.code == "unauthorized" then
        save(client, refused_key(player), merged(player, {since = os.time()}))
        forget(client, player)
        revive(client)
    end
    if not reply.ok or not reply.body.name or reply.body.name == player.name then return end
    player.name = reply.body.name
    replace(client, player.token, player)
end

local function signed(client, method, path, body, player)
    local reply = request(client, method, path, body, player and player.token)
    if reply.status == 401 and player then check(client, player) end
    return reply
end

local function bring_claimed(client, player)
    local reply = make_reply(200, {})
    for key, kept in stored(client, "guest-") do
        if kept.player == player.id then
            reply = signed(client, "POST", "/v1/players/me/guest-runs", {proof = kept.proof}, player)
            if is_transient(reply) then later(client, client.flush_every) end
            if not reply.ok then break end
            if reply.body.brought then remove(client, key) end
        end
    end
    return reply
end

-- Makes a reply's player this device's, with what they played here before.
local function adopt(client, reply, token, former_name, saved)
    if not reply.ok then return reply end
    if not reply.body.id or not token then
        return make_reply(reply.status, {}, "bad_reply", "The answer is not from a runjudge server.")
    end
    local player = {id = reply.body.id, name = reply.body.name, token = token}
    if not saved then replace(client, nil, player) end
    remove(client, refused_key(player))
    for _, former in ipairs(reply.body.merged or {}) do inherit(client, former, player.id) end
    client.player, client.guest, reply.body.token = player, false, token
    claim(client, player, set("", former_name or "", client.name or "", player.name))
    bring_claimed(client, player)
    set_player(client, client.player)
    return reply
end

-- The player, who is registered if there is none.
local function enrol(client, name, former_name)
    local doubt = filled(name) and revive(client)
    if doubt then return doubt end
    while client.registering do coroutine.yield() end
    if current(client) then return make_reply(200, client.player) end
    if not filled(name) then return make_reply(0, {}, "no_name", "No name is set.") end
    client.registering = true
    local reply = request(client, "POST", "/v1/players", {name = name, device = client.device})
    client.registering = false
    local saved = reply.ok and reply.body.token and not client.player
        and replace(client, "", {id = reply.body.id, name = reply.body.name, token = reply.body.token})
    local first = not saved and current(client)
    if first then
        -- Another process was quicker. Its player stays, and this one gives the name back.
        if reply.ok then request(client, "DELETE", "/v1/players/me", nil, reply.body.token) end
        amend_named(client, name, {player = first.id})
        return make_reply(200, first)
    end
    -- Those runs go out under whatever name the player picks next.
    if reply.code == "name_taken" then amend_named(client, name, {name = ""}) end
    if reply.ok then client.name = name end
    return adopt(client, reply, reply.body.token, former_name, saved)
end

local function await_browser(client, reply, turn)
    local begun, deadline = reply.body, love.timer.getTime() + SIGN_IN_SECONDS
    while reply.status == 202 or (is_transient(reply) and love.timer.getTime() < deadline) do
        sleep(math.max(begun.interval, reply.retry_after or 0))
        if turn == client.sign_ins then reply = request(client, "POST", "/v1/sign-ins", {wait = begun.wait}) end
        if turn ~= client.sign_ins then return make_reply(0, {}, "cancelled", "The sign-in was cancelled.") end
    end
    return reply
end

local function sign_in(client, how, show, turn)
    local body = merged({name = client.name, device = client.device}, how)
    local doubt = how.provider and revive(client)
    if doubt then return doubt end
    local player = how.provider and not client.guest and current(client) or nil
    local reply = player and signed(client, "POST", "/v1/players/me/identities", body, player)
    if not reply or (reply.status == 401 and not client.player) then
        player, reply = nil, request(client, "POST", "/v1/sign-ins", body)
    end
    if reply.status == 202 and reply.body.wait then
        if show then show({url = reply.body.url, check = reply.body.check}) end
        reply = await_browser(client, reply, turn)
    end
    return adopt(client, reply, reply.body.token or player and player.token)
end

local function erase(client, player)
    local reply = signed(client, "DELETE", "/v1/players/me", nil, player)
    if not player or reply.status ~= 204 then return reply end
    leave(client)
    forget(client, player)
    for key, value in stored(client, "") do
        if value.player == player.id then remove(client, key) end
    end
    return reply
end

local function take_ticket(client, path)
    local named = enrol(client, client.name)
    if not named.ok then return named end
    local reply = signed(client, "POST", path, {}, named.body)
    if reply.ok then client.holders[reply.body.id] = named.body.id end
    return reply
end

local function ticket(client, path, guest)
    local reply = guest and request(client, "POST", path, {guest = guest, proof = proof_of(client, guest)})
        or take_ticket(client, path)
    if reply.status == 401 and not guest then reply = take_ticket(client, path) end
    return reply.ok and reply.body or nil
end

-- One try. A sign-in may claim the run at any wait, so it is read again after each.
local function upload(client, key, run)
    run = load(client, key) or run
    local path = "/v1/boards/" .. escape(run.board) .. "/runs"
    local owned = filled(run.player) or (not run.player and current(client))
    local guest = filled(run.guest) or (not owned and guest_name(client))
    if guest then
        local proof = proof_of(client, guest)
        local reply = request(client, "POST", path, merged(run.replay, {guest = guest, proof = proof}))
        local claimant = filled((load(client, key) or run).player)
        if claimant then save(client, "guest-" .. proof, {name = guest, proof = proof, player = claimant}) end
        return reply
    end
    local named = not filled(run.player) and enrol(client, client.name)
    if named and not named.ok then
        -- A refused name is no verdict on the run.
        named.status = is_transient(named) and named.status or 401
        return named
    end
    local player = current(client)
    if not player or not is_ours(client, load(client, key) or run) then
        return make_reply(0, {}, "signed_out", "The run waits for its player to sign in.")
    end
    -- If it got there as a guest's and the reply was lost, it must not now pass for a copy.
    local brought = bring_claimed(client, player)
    return is_transient(brought) and brought or signed(client, "POST", path, run.replay, player)
end

local function tell(client, reply, key, board)
    reply.key, reply.board = key, board
    if client.on_result then client.on_result(reply) end
    return reply
end

local function await_verdict(client, reply, key, board)
    for tries = 0, client.attempts - 1 do
        if reply.body.status ~= "pending" then break end
        sleep(client.backoff * 2 ^ tries)
        local polled = request(client, "GET", "/v1/runs/" .. reply.body.id)
        reply = polled.ok and polled.body.id and polled or reply
    end
    if reply.body.status == "pending" then
        save(client, "pending-" .. key, {id = reply.body.id, key = key, board = board})
        later(client, client.flush_every)
    end
    return reply
end

local function ask_for_verdicts(client)
    for note, pending in stored(client, "pending-") do
        local reply = request(client, "GET", "/v1/runs/" .. pending.id)
        if reply.code == "not_found" or (reply.body.id and reply.body.status ~= "pending") then
            remove(client, note)
            tell(client, reply, pending.key, pending.board)
        else
            later(client, client.flush_every)
        end
    end
end

local function send(client, key, run, attempts)
    client.uploads = client.uploads + 1
    local reply = retry(client, attempts, upload, key, run)
    client.uploads = client.uploads - 1
    if is_settled(reply) then
        remove(client, key)
        return tell(client, await_verdict(client, reply, key, run.board), key, run.board)
    end
    reply.queued = true
    -- A guest's runs, too, go out under the next name.
    if reply.code == "name_taken" and filled(run.guest) then
        amend(client, function(other) return other.guest == run.guest end, {guest = "", player = ""})
    end
    local soon = is_transient(reply) or reply.code == "no_name"
    later(client, math.max(reply.retry_after or 0, client.flush_every * (soon and 1 or PATIENCE)))
    return tell(client, reply, key, run.board)
end

local function flush(client, attempts)
    local replies = {}
    if revive(client) then later(client, client.flush_every) end
    for key, run in stored(client, "run-") do
        if run.replay and is_ours(client, run) then
            table.insert(replies, send(client, key, run, attempts))
            if is_transient(replies[#replies]) then return replies end
        end
    end
    if client.player then bring_claimed(client, client.player) end
    ask_for_verdicts(client)
    return replies
end

-- No method waits. Each takes an optional function `done`, which update() calls with a reply:
-- {ok, status, body, code, detail, retry_after, queued}, and for an upload `key` and `board`.
-- Set `on_result` to hear of every upload and of a verdict that comes later, and `on_player` to
-- hear of a new player, or of none.
local Client = class()
runjudge.Client = Client

-- Options: name (registered when first needed), guest, and folder (in the save directory).
function Client.new(url, options)
    options = options or {}
    assert(not url:find("^https:") or pcall(require, "https"), "runjudge: https needs LÖVE 12 or lua-https")
    local self = setmetatable({
        url = url:gsub("/+$", ""), name = options.name, guest = options.guest,
        folder = options.folder or "runjudge", tasks = {}, unsaved = {}, uploads = 0,
        holders = {}, -- who took each ticket
        sign_ins = 0, -- goes up to end the wait for a browser
        attempts = 4, -- tries for each upload or read
        backoff = 0.5, -- seconds before the second try; it doubles
        max_wait = 30, -- a longer Retry-After leaves the run in the queue
        timeout = 30, -- seconds for one request
        flush_every = 15, -- seconds between the tries that the queue makes by itself; with 0 it makes none
        device = "", -- names this device in the player's list
    }, Client)
    self.player = stored_player(self)
    later(self, SOON)
    return self
end

local function start(client, done, work, ...)
    local arguments, count = {...}, select("#", ...)
    table.insert(client.tasks, coroutine.wrap(function()
        local result = work(client, unpack(arguments, 1, count))
        if done then done(result) end
        return true
    end))
end

-- Call once a frame. Returns whether anything is still under way.
function Client:update()
    local tasks = self.tasks
    self.tasks = {}
    for _, task in ipairs(tasks) do
        if not task() then table.insert(self.tasks, task) end
    end
    if self.due and love.timer.getTime() >= self.due and self.flush_every > 0 and self.uploads == 0 then
        self.due = nil
        start(self, nil, flush, 1)
    end
    return #self.tasks > 0
end

-- One try at any route.
function Client:request(method, path, body, done)
    start(self, done, request, method, path, body, not self.guest and self.player and self.player.token)
end

-- Registers once and keeps the token; later calls give the same player, if the server still knows
-- them. A guest's runs come along.
function Client:register(name, done)
    local former = self.name
    name = name or former
    if not self.guest then
        if name ~= former and not current(self) then amend_named(self, former or "", {name = name}) end
        self.name = name
    end
    start(self, done, function()
        if current(self) then check(self, self.player) end
        return enrol(self, name, former)
    end)
end

-- Plays as the owner of a token that came from elsewhere.
function Client:use_token(token, done)
    token = token:match("^%s*(.-)%s*$")
    start(self, done, function() return adopt(self, request(self, "GET", "/v1/players/me", nil, token), token) end)
end

-- The reply's body has a `code`, for link() on another device.
function Client:link_code(done)
    start(self, done, signed, "POST", "/v1/players/me/link-codes", {}, current(self))
end

-- The reply's body has a `recovery`, for recover(). It replaces the earlier one.
function Client:recovery_code(done)
    start(self, done, signed, "POST", "/v1/players/me/recovery", {}, current(self))
end

function Client:link(code, done)
    self:sign_in_with({code = code}, nil, done)
end

function Client:recover(recovery, done)
    self:sign_in_with({recovery = recovery}, nil, done)
end

-- Signs in through a browser, and waits for it. `show` gets {url, check}: it opens the one and shows the other.
function Client:sign_in(provider, show, done)
    self:sign_in_with({provider = provider}, show, done)
end

-- The ticket is from GetAuthTicketForWebApi("runjudge"), in hex.
function Client:sign_in_with_steam(steam_ticket, done)
    self:sign_in_with({provider = "steam", ticket = steam_ticket}, nil, done)
end

-- Takes any body of POST /v1/sign-ins. Where there is a player, a provider is added to them.
function Client:sign_in_with(how, show, done)
    self:cancel_sign_in()
    start(self, done, sign_in, how, show, self.sign_ins)
end

-- Ends the wait of sign_in(), which then gives the code `cancelled`.
function Client:cancel_sign_in()
    self.sign_ins = self.sign_ins + 1
end

-- Forgets the player and the name at once. The reply says whether the server ended the token.
function Client:sign_out(done)
    local player = current(self)
    self:cancel_sign_in()
    leave(self)
    if player then forget(self, player) end
    start(self, done, function()
        return player and request(self, "DELETE", "/v1/players/me/tokens/current", nil, player.token)
            or make_reply(200, {})
    end)
end

-- Erases the player on the server, and then here, with their runs that wait.
function Client:erase(done)
    start(self, done, erase, current(self))
end

-- Gives the player what was played here under a guest's name.
function Client:bring(guest, done)
    local player = current(self)
    if player then claim(self, player, set(guest)) end
    start(self, done, function()
        return player and bring_claimed(self, player) or make_reply(0, {}, "signed_out", "Nobody is signed in.")
    end)
end

-- One try, so that play can start: `done` gets the ticket, or nil for playing without.
function Client:ticket(board, done)
    start(self, done, ticket, "/v1/boards/" .. escape(board) .. "/tickets", guest_name(self))
end

-- Call after each frame. A seal is never sent twice: a late one would say that the game ran slowly.
function Client:seal(recorder)
    local seal = recorder:take_seal()
    if seal then start(self, nil, request, "POST", "/v1/tickets/" .. recorder.ticket.id .. "/seals", seal) end
end

-- Saves the run, then sends it.
function Client:submit(board, replay, done)
    local holder = self.holders[replay.ticket]
    local guest = not holder and guest_name(self) or nil
    local player = holder or (not guest and current(self) and self.player.id) or nil
    local name = not guest and not player and self.name or ""
    local run = {board = board, guest = guest, player = player or "", name = name, replay = replay}
    local key = ("run-%d-%s"):format(os.time(), sha256(runjudge.to_json(run)):sub(1, 16))
    save(self, key, run)
    start(self, done, send, key, run, self.attempts)
end

-- The keys of the runs that wait, oldest first, less those that wait for another player.
function Client:queued()
    local keys = {}
    for _, key in ipairs(keys_from(self, "run-")) do
        if is_ours(self, load(self, key) or {}) then keys[#keys + 1] = key end
    end
    return keys
end

-- Sends the runs that wait now; `done` gets a list of replies.
function Client:flush(done)
    start(self, done, flush, self.attempts)
end

local function get(client, path, done)
    start(client, done, retry, client.attempts, signed, "GET", path, nil, not client.guest and current(client))
end

-- The query may hold limit, cursor, period and players.
function Client:entries(board, query, done)
    local fields = {}
    for name, value in pairs(query or {}) do fields[#fields + 1] = name .. "=" .. escape(value) end
    get(self, "/v1/boards/" .. escape(board) .. "/entries?" .. table.concat(fields, "&"), done)
end

-- The page with the registered player in its middle.
function Client:around_me(board, limit, done)
    self:entries(board, {around = "me", limit = limit or 9}, done)
end

-- The reply's body is a replay, for Playback.
function Client:download(run, done)
    get(self, "/v1/runs/" .. escape(run) .. "/replay?encoding=rle", done)
end

return runjudge
