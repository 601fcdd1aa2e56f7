-- What the server runs: the same rules in plain LuaJIT, with the job on standard input.
local runjudge = require("runjudge")
local Snake = require("rules")

local job = assert(runjudge.from_json(io.read("*a")), "standard input holds no job")
print(runjudge.verify(job, Snake.new))
