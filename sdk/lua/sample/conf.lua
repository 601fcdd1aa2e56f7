function love.conf(settings)
    settings.identity = "snake"
    settings.window.title = "Snake"
    settings.window.width, settings.window.height = 760, 480
    settings.modules.audio, settings.modules.sound = false, false
end
