using System;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Text;
using System.Threading;
using System.Threading.Tasks;
using Runjudge;

/// <summary>The terminal: keys in, characters out, and the leaderboard. The rules are in Rally.cs.</summary>
static class Program
{
    const string Server = "http://127.0.0.1:8080"; // RUNJUDGE_URL overrides it

    static readonly Stopwatch Clock = new Stopwatch();

    static int Main(string[] arguments)
    {
        if (arguments.SequenceEqual(new[] { "--verify" }))
        {
            Console.WriteLine(Verifier.Verify(Verifier.ReadJob(), setup => new Rally(setup)));
            return 0;
        }
        if (arguments.Length == 0 || Console.IsInputRedirected)
        {
            Console.Error.WriteLine("usage, in a terminal: mono rally.exe NAME | --watch | --link [CODE] | --sign-in PROVIDER");
            return 2;
        }
        var manifest = Json.Parse(File.ReadAllText(Path.Combine(AppDomain.CurrentDomain.BaseDirectory, "game.json")));
        var data = Environment.GetFolderPath(Environment.SpecialFolder.LocalApplicationData, Environment.SpecialFolderOption.Create);
        var url = Environment.GetEnvironmentVariable("RUNJUDGE_URL") ?? Server;
        var client = new Client(url, Path.Combine(data, manifest["id"].Text));
        string first = arguments[0], second = arguments.ElementAtOrDefault(1) ?? "";
        var reply = (first == "--watch" ? Watch(client, manifest)
            : first == "--link" ? (second == "" ? ShowLinkCode(client) : Welcome(client.Link(second)))
            : first == "--sign-in" ? Welcome(client.SignIn(second, ShowAddress))
            : Play(client, manifest, first)).Result;
        if (!reply.Ok) Console.WriteLine((reply.Queued ? "Saved for later. " : "") + reply.Detail);
        return reply.Ok ? 0 : 1;
    }

    static async Task<Reply> ShowLinkCode(Client client)
    {
        var reply = await client.LinkCode();
        if (reply.Ok) Console.WriteLine("On your other device: --link " + reply.Body["code"].Text);
        return reply;
    }

    static void ShowAddress(string url, string check) =>
        Console.WriteLine($"Open this in a browser, which should show {check}:\n{url}");

    static async Task<Reply> Welcome(Task<Reply> signingIn)
    {
        var reply = await signingIn;
        if (reply.Ok) Console.WriteLine("Signed in.");
        return reply;
    }

    static async Task<Reply> Play(Client client, Json manifest, string name)
    {
        var board = manifest["id"].Text;
        client.Name = name;
        await client.Flush();
        var reply = await client.Submit(board, Record(client, new Recorder(manifest, await client.Ticket(board))));
        if (!reply.Ok) return reply;
        Console.WriteLine($"Your run is {reply.Body["status"].Text}.");
        foreach (var entry in (await client.AroundMe(board)).Body["entries"].Items)
            Console.WriteLine($"{entry["rank"].Text,4}. {entry["value"].Text,6}  {entry["player"]["name"].Text}");
        return reply;
    }

    static Json Record(Client client, Recorder recorder)
    {
        var game = new Rally(recorder);
        var outcome = Outcome.Playing;
        for (var paddle = game.Paddle; outcome == Outcome.Playing; Show(game))
        {
            var key = Console.KeyAvailable ? Console.ReadKey(true).Key : 0;
            if (key == ConsoleKey.Q) break;
            if (key == ConsoleKey.P) recorder.Paused = !recorder.Paused;
            if (key == ConsoleKey.LeftArrow) paddle = Math.Max(paddle - 25, 0);
            if (key == ConsoleKey.RightArrow) paddle = Math.Min(paddle + 25, Rally.Width);
            int[] lanes = { key == ConsoleKey.Spacebar ? 1 : 0, paddle };
            if (!recorder.Record(lanes)) continue;
            outcome = game.Step(lanes);
            if (recorder.HashDue) recorder.AddHash(game.Hash);
            client.Seal(recorder);
        }
        return recorder.Replay(game.Score);
    }

    static async Task<Reply> Watch(Client client, Json manifest)
    {
        var reply = await client.Entries(manifest["id"].Text, "limit=1");
        if (!reply.Ok) return reply;
        var best = reply.Body["entries"].Items.FirstOrDefault();
        if (best == null) return new Reply { Code = "empty", Detail = "Nobody has played yet." };
        reply = await client.Download(best["run"].Text);
        if (!reply.Ok) return reply;
        var playback = new Playback(reply.Body, manifest);
        var game = new Rally(playback);
        for (int[] lanes; (lanes = playback.Next()) != null; Show(game)) game.Step(lanes);
        return reply;
    }

    // Draws, then waits out the rest of the thirtieth of a second.
    static void Show(Rally game)
    {
        var screen = new StringBuilder("\u001b[H\u001b[J");
        screen.AppendLine($"Score {game.Score}    Space: serve  Arrows: move  P: pause  Q: quit");
        for (var y = 0; y <= Rally.Height; y += 20)
        {
            screen.Append('|');
            for (var x = 0; x <= Rally.Width; x += 10)
            {
                var isPaddle = y == Rally.Height && Math.Abs(x - game.Paddle) <= Rally.Reach;
                screen.Append(x / 10 == game.X / 10 && y / 20 == game.Y / 20 ? 'o' : isPaddle ? '=' : ' ');
            }
            screen.AppendLine("|");
        }
        Console.Write(screen);
        Thread.Sleep((int)Math.Max(0, 33 - Clock.ElapsedMilliseconds));
        Clock.Restart();
    }
}
