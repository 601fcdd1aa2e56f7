// runjudge for C# (Unity, MonoGame, Mono, .NET): one file, no packages.
//
//   var client = new Client("https://scores.example.com", saveFolder) { Name = "ada" };
//   var ticket = await client.Ticket("my-board");                // null when offline
//   var recorder = new Recorder(Json.Parse(manifestText), ticket);
//   // each fixed step:
//   if (recorder.Record(buttons)) game.Step(new[] { buttons });
//   client.Seal(recorder);
//   // at the end:
//   var reply = await client.Submit("my-board", recorder.Replay(game.Score));
using System;
using System.Collections;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Net.Http;
using System.Security.Cryptography;
using System.Text;
using System.Text.RegularExpressions;
using System.Threading;
using System.Threading.Tasks;
using Fields = System.Collections.Generic.Dictionary<string, object>;

namespace Runjudge
{
    /// <summary>A JSON value. Indexing never throws: what is absent has Exists false.</summary>
    /// <remarks>Unity and .NET share no JSON library, hence this one.</remarks>
    public sealed class Json
    {
        static readonly Regex Token =
            new Regex(@"\G[\s\uFEFF]*(""(?>[^""\\]+|\\.)*""|[\w.+-]+|[][{}:,])");

        readonly object value;

        public Json(object value) { this.value = value is Json ? ((Json)value).value : value; }

        public bool Exists => value != null;
        public string Text => Convert.ToString(value, CultureInfo.InvariantCulture);
        public IEnumerable<string> Keys => (value as Fields ?? new Fields()).Keys;
        public Json[] Items => (value as IList ?? new object[0]).Cast<object>().Select(item => new Json(item)).ToArray();

        public Json this[string key]
        {
            get
            {
                object member = null;
                (value as Fields)?.TryGetValue(key, out member);
                return new Json(member);
            }
        }

        public long Number(long absent = 0) => Exists ? Convert.ToInt64(value, CultureInfo.InvariantCulture) : absent;

        /// <summary>A copy of this object with one more member, such as "meta".</summary>
        public Json With(string key, object member) => new Json(new Fields((Fields)value) { [key] = member });

        public override string ToString()
        {
            if (value == null) return "null";
            if (value is bool) return Text.ToLowerInvariant();
            if (value is string) return Quote(Text);
            var members = value as IDictionary;
            if (members != null)
            {
                var pairs = members.Keys.Cast<string>().Select(key => Quote(key) + ":" + new Json(members[key]));
                return "{" + string.Join(",", pairs) + "}";
            }
            return value is IList ? "[" + string.Join<Json>(",", Items) + "]" : Text;
        }

        /// <summary>Gives an absent value if the text is not JSON.</summary>
        public static Json Parse(string text)
        {
            var match = Token.Match(text);
            Func<string> next = () =>
            {
                if (!match.Success) throw new FormatException();
                var token = match.Groups[1].Value;
                match = match.NextMatch();
                return token;
            };
            try { return new Json(Read(next(), next, 0)); }
            catch (Exception error) when (error is FormatException || error is ArgumentException || error is OverflowException)
            {
                return new Json(null);
            }
        }

        static string Quote(string text) =>
            "\"" + Regex.Replace(text, @"[\x00-\x1f""\\]", match => $"\\u{(int)match.Value[0]:x4}") + "\"";

        static object Read(string token, Func<string> next, int depth)
        {
            if (token == "null") return null;
            if (token == "true" || token == "false") return token == "true";
            if (token[0] == '"') return Regex.Unescape(token.Substring(1, token.Length - 2));
            if (token != "[" && token != "{")
            {
                var number = double.Parse(token, CultureInfo.InvariantCulture);
                return number % 1 == 0 && Math.Abs(number) < 1e16 ? (object)(long)number : number;
            }
            if (depth > 64) throw new FormatException();
            var items = new List<object>();
            var members = new Fields();
            var end = token == "[" ? "]" : "}";
            for (token = next(); token != end; token = token == "," ? next() : token)
            {
                var item = Read(token, next, depth + 1);
                if (end == "]") items.Add(item);
                else if (next() == ":") members[item as string] = Read(next(), next, depth + 1);
                else throw new FormatException();
                token = next();
            }
            return end == "]" ? (object)items : members;
        }
    }

    public enum Outcome { Playing, Won, Lost, Illegal }

    /// <summary>What Verifier.Verify drives. Hash and Stats may be null.</summary>
    public interface IGame
    {
        Outcome Step(int[] lanes);
        long Score { get; }
        string Hash { get; }
        Dictionary<string, long> Stats { get; }
    }

    /// <summary>A game that also shows its state, in which `game check` names what differs.</summary>
    public interface IShowsState
    {
        Dictionary<string, object> State { get; }
    }

    /// <summary>What a game starts from, whether it is being recorded or played back.</summary>
    public abstract class Setup
    {
        public long Seed { get; protected set; }
        public int Players { get; protected set; }
        public Dictionary<string, long> Start { get; protected set; }
    }

    public sealed class Recorder : Setup
    {
        const string Chars = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz-_";

        struct Lane { public long Min, Max; public int Size; }
        sealed class Stretch { public int Count; public int[] Lanes; }

        readonly Json manifest;
        readonly List<Lane> lanes = new List<Lane>();
        readonly List<Stretch> stretches = new List<Stretch>();
        readonly List<string> hashes = new List<string>();
        readonly MemoryStream bytes = new MemoryStream();
        readonly long maxFrames, sealEvery;
        readonly int hashEvery;
        int lastSeal;

        /// <summary>While true, Record takes nothing.</summary>
        public bool Paused { get; set; }
        public int Frames { get; private set; }
        public Json Ticket { get; }

        /// <summary>The seed is the ticket's, else the one given, else random.</summary>
        public Recorder(Json manifest, Json ticket = null, long? seed = null, int players = 1,
                        Dictionary<string, long> start = null, int hashEvery = 60)
        {
            this.manifest = manifest;
            this.hashEvery = hashEvery;
            Ticket = ticket;
            Seed = ticket?["seed"].Number() ?? seed ?? new Random().Next();
            Players = players;
            // The verifier's game is given every start value, so the live one must be too.
            Start = manifest["start"].Items.ToDictionary(value => value["name"].Text, value =>
                value["default"].Number(Math.Min(Math.Max(0, value["min"].Number()), value["max"].Number())));
            foreach (var given in start ?? new Dictionary<string, long>()) Start[given.Key] = given.Value;
            maxFrames = manifest["max_frames"].Number(216000);
            sealEvery = ticket?["seal_every"].Number() ?? 0;
            var buttons = manifest["buttons"].Items.Length;
            for (var player = 0; player < players; player++)
            {
                lanes.Add(new Lane { Max = (1L << buttons) - 1, Size = (buttons + 7) / 8 });
                foreach (var axis in manifest["axes"].Items)
                {
                    long min = axis["min"].Number(), max = axis["max"].Number();
                    lanes.Add(new Lane { Min = min, Max = max, Size = min >= -128 && max <= 127 ? 1 : 2 });
                }
            }
        }

        /// <summary>Takes each player's buttons and then axes. Step the game only if this returns true.</summary>
        public bool Record(params int[] values)
        {
            if (Paused || Frames >= maxFrames) return false;
            var row = new int[Math.Max(lanes.Count, values.Length)];
            values.CopyTo(row, 0);
            for (var i = 0; i < row.Length; i++)
                if (i >= lanes.Count || row[i] < lanes[i].Min || row[i] > lanes[i].Max)
                    throw new ArgumentException($"frame {Frames}, lane {i}: {row[i]} is not in game.json's range");
            for (var i = 0; i < row.Length; i++)
                for (var part = 0; part < lanes[i].Size; part++)
                    bytes.WriteByte(unchecked((byte)(row[i] >> (8 * part))));
            if (Frames == 0 || !stretches.Last().Lanes.SequenceEqual(row)) stretches.Add(new Stretch { Lanes = row });
            stretches.Last().Count++;
            Frames++;
            return true;
        }

        /// <summary>After a step: should AddHash be given the state's hash now?</summary>
        public bool HashDue => hashEvery > 0 && Frames == (hashes.Count + 1) * hashEvery;

        public void AddHash(string hash) => hashes.Add(hash);

        /// <summary>Will the next TakeSeal give one?</summary>
        public bool SealDue => sealEvery > 0 && Frames / sealEvery != lastSeal / sealEvery;

        /// <summary>The seal that is due, once; else null.</summary>
        public Json TakeSeal()
        {
            if (!SealDue) return null;
            lastSeal = Frames;
            return new Json(new Fields { ["frame"] = Frames, ["hash"] = Verifier.Sha256(bytes.ToArray()) });
        }

        /// <summary>Encodings: chars (the default where it fits), rle (the default elsewhere) and bytes.</summary>
        public Json Replay(long score, string encoding = null)
        {
            if (encoding != "bytes")
                encoding = lanes.Count == 1 && lanes[0].Max < 64 && encoding != "rle" ? "chars" : "rle";
            var replay = new Json(new Fields
            {
                ["format"] = 1, ["game"] = manifest["id"], ["version"] = manifest["version"].Text,
                ["seed"] = Seed, ["players"] = Players, ["start"] = Start, ["score"] = score,
                ["frames"] = Frames, ["encoding"] = encoding, ["inputs"] = Encode(encoding),
            });
            if (hashes.Count > 0) replay = replay.With("hash_every", hashEvery).With("hashes", hashes.ToArray());
            return Ticket == null ? replay : replay.With("ticket", Ticket["id"]);
        }

        /// <summary>The run so far, for Resume and for Playback.</summary>
        public Json Save() => Replay(0, "rle").With("hash_every", hashEvery).With("seal_every", sealEvery);

        /// <summary>Goes on from what Save gave. Null if that is damaged, or of another game or version.</summary>
        public static Recorder Resume(Json manifest, Json saved)
        {
            if (saved["game"].Text != manifest["id"].Text || saved["version"].Text != manifest["version"].Text) return null;
            var ticket = new Json(new Fields { ["id"] = saved["ticket"], ["seed"] = saved["seed"], ["seal_every"] = saved["seal_every"] });
            try
            {
                var playback = new Playback(saved, manifest);
                var recorder = new Recorder(manifest, saved["ticket"].Exists ? ticket : null, playback.Seed,
                                            playback.Players, playback.Start, (int)saved["hash_every"].Number());
                for (int[] lanes; (lanes = playback.Next()) != null;) recorder.Record(lanes);
                recorder.hashes.AddRange(saved["hashes"].Items.Select(hash => hash.Text));
                recorder.lastSeal = recorder.Frames;
                return recorder.Frames == saved["frames"].Number() ? recorder : null;
            }
            catch (Exception error) when (error is FormatException || error is ArgumentException || error is OverflowException)
            {
                return null;
            }
        }

        string Encode(string encoding)
        {
            if (encoding == "bytes") return Convert.ToBase64String(bytes.ToArray());
            if (encoding == "chars") return string.Concat(stretches.Select(s => new string(Chars[s.Lanes[0]], s.Count)));
            return string.Join(" ", stretches.Select(s => s.Count + ":" + new Json(s.Lanes).ToString().Trim('[', ']')));
        }
    }

    /// <summary>Hands out frames in turn, from a job or from a replay in rle, as Client.Download gives it.</summary>
    public sealed class Playback : Setup
    {
        readonly List<int[]> events = new List<int[]>();
        int current;

        public int Frame { get; private set; }
        public int Frames { get; }

        /// <summary>A replay needs the manifest too, because it leaves out the last lanes where they are 0.</summary>
        public Playback(Json source, Json manifest = null)
        {
            Seed = source["seed"].Number();
            Players = (int)source["players"].Number(1);
            Start = source["start"].Keys.ToDictionary(name => name, name => source["start"][name].Number());
            if (source["events"].Exists)
            {
                events.AddRange(source["events"].Items.Select(item => item.Items.Select(n => (int)n.Number()).ToArray()));
                Frames = (int)source["frames"].Number();
                return;
            }
            if (manifest == null || source["encoding"].Text != "rle")
                throw new ArgumentException("Playback takes a job, or a replay in rle and its manifest");
            var lanes = Players * (1 + manifest["axes"].Items.Length);
            foreach (Match item in Regex.Matches(source["inputs"].Text, @"[^\s;]+"))
            {
                var numbers = item.Value.Split(':', ',').Select(n => int.Parse(n, CultureInfo.InvariantCulture)).ToArray();
                Array.Resize(ref numbers, 1 + lanes);
                var count = numbers[0];
                numbers[0] = Frames;
                events.Add(numbers);
                Frames += count;
            }
        }

        /// <summary>The next frame's lanes, or null after the last.</summary>
        public int[] Next()
        {
            if (Frame >= Frames) return null;
            while (current + 1 < events.Count && events[current + 1][0] <= Frame) current++;
            Frame++;
            return events[current].Skip(1).ToArray();
        }
    }

    public static class Verifier
    {
        sealed class Rehearsal : IGame
        {
            public Outcome Step(int[] lanes) => Outcome.Playing;
            public long Score => 0;
            public string Hash => HashText(new Json(new long[] { 0 }).ToString());
            public Dictionary<string, long> Stats => new Dictionary<string, long> { ["none"] = 0 };
        }

        /// <summary>Reads the job from standard input. A server starts the program before the job is there,
        /// so this first has the runtime compile what playing one needs.</summary>
        public static Json ReadJob()
        {
            const string job = "{\"seed\":1,\"start\":{\"a\":1},\"frames\":2,\"hash_every\":2,\"events\":[[0,0],[1,1]]}";
            Verify(Json.Parse(job), setup => new Rehearsal());
            Console.Out.Flush();
            return Json.Parse(Console.In.ReadToEnd());
        }

        /// <summary>Plays a job on a fresh game and returns the line to print.</summary>
        public static string Verify(Json job, Func<Setup, IGame> create)
        {
            var playback = new Playback(job);
            var game = create(playback);
            var hashEvery = job["hash_every"].Number();
            var hashes = new List<string>();
            var outcome = Outcome.Playing;
            while (outcome == Outcome.Playing && playback.Frame < playback.Frames)
            {
                outcome = game.Step(playback.Next());
                if (outcome == Outcome.Illegal) return $"RESULT {{\"illegal\": \"frame {playback.Frame - 1} breaks the rules\"}}";
                var hash = hashEvery > 0 && playback.Frame % hashEvery == 0 ? game.Hash : null;
                if (hash != null) hashes.Add(hash);
            }
            return "RESULT " + new Json(new Fields
            {
                ["score"] = game.Score, ["frames"] = playback.Frame, ["outcome"] = outcome.ToString().ToLowerInvariant(),
                ["hashes"] = hashes, ["stats"] = game.Stats ?? new Dictionary<string, long>(),
                ["state"] = job["state"].Number() == 1 ? (game as IShowsState)?.State : null,
            });
        }

        /// <summary>A 16-digit hash of a game's state, given as text.</summary>
        public static string HashText(string text) => Sha256(Encoding.UTF8.GetBytes(text)).Substring(0, 16);

        internal static string Sha256(byte[] data)
        {
            using (var sha = SHA256.Create())
                return BitConverter.ToString(sha.ComputeHash(data)).Replace("-", "").ToLowerInvariant();
        }
    }

    /// <summary>What every request gives; none of them throws.</summary>
    public sealed class Reply
    {
        /// <summary>The HTTP status, or 0 when nothing answered.</summary>
        public int Status;
        public Json Body = new Json(null);
        /// <summary>Why not: the server's code, "offline" or "bad_reply"; and the same as a sentence.</summary>
        public string Code = "", Detail = "";
        public double RetryAfter;
        /// <summary>The run is saved, and will be sent again.</summary>
        public bool Queued;
        /// <summary>For an upload, the run's key in the queue, and its board.</summary>
        public string Key = "", Board = "";

        public bool Ok => Code == "";

        // Might the same request work in a moment?
        internal bool IsTransient =>
            Code == "offline" || Code == "bad_reply" || new[] { 408, 429, 502, 503, 504 }.Contains(Status);

        // Has the server taken the run, or refused it for good?
        internal bool IsSettled => Ok || (new[] { 400, 403, 409, 413, 422 }.Contains(Status) &&
            Code != "bad_reply" && Code != "name_taken" && Code != "sign_in_required" && Code != "unknown_version");
    }

    /// <summary>Holds the player's token and the runs that wait. Set and Remove may throw IOException.</summary>
    public interface IStore
    {
        IEnumerable<string> Keys { get; }
        /// <summary>Null where there is nothing.</summary>
        string Get(string key);
        void Set(string key, string text);
        void Remove(string key);
    }

    /// <summary>A file for each key.</summary>
    public sealed class FolderStore : IStore
    {
        readonly string folder;

        public FolderStore(string folder) { this.folder = folder; }

        public IEnumerable<string> Keys => (Directory.Exists(folder) ? Directory.GetFiles(folder, "*.json") : new string[0])
            .Select(file => Path.GetFileNameWithoutExtension(file));

        public string Get(string key) => File.Exists(FileOf(key)) ? File.ReadAllText(FileOf(key)) : null;

        public void Set(string key, string text)
        {
            string path = FileOf(key), draft = $"{path}.{Guid.NewGuid():N}.new";
            var bytes = Encoding.UTF8.GetBytes(text);
            Directory.CreateDirectory(folder);
            using (var file = File.Create(draft))
            {
                file.Write(bytes, 0, bytes.Length);
                file.Flush(true);
            }
            if (File.Exists(path)) File.Replace(draft, path, null);
            else File.Move(draft, path);
        }

        public void Remove(string key) => File.Delete(FileOf(key));

        string FileOf(string key) => Path.Combine(folder, key + ".json");
    }

    /// <summary>Only Request and Wait use threads or timers. Override both where there are none, as UnityClient does.</summary>
    public class Client
    {
        static readonly Lazy<HttpClient> Http =
            new Lazy<HttpClient>(() => new HttpClient(new HttpClientHandler { AllowAutoRedirect = false }));

        // Seconds from a start or a sign-in until the queue is looked at.
        const double Soon = 1;
        // How many times longer a run waits when the server is there, and cannot take it yet.
        const double Patience = 20;
        // Seconds that a sign-in in a browser lasts.
        const double SignInSeconds = 600;
        // Seconds after which a lock counts as left behind by a process that died.
        const long LockSeconds = 10;
        // Seconds for which a token that the server refuses is kept.
        const long RefusedSeconds = 30 * 86400;

        static readonly Json Nothing = new Json(null), NoFields = new Json(new Fields());

        readonly IStore store;
        readonly ConcurrentDictionary<string, Json> unsaved = new ConcurrentDictionary<string, Json>();
        readonly object registeringLock = new object();
        // Held while saved values are read and written back.
        readonly object storeLock = new object();
        // Who took each ticket.
        readonly ConcurrentDictionary<string, string> holders = new ConcurrentDictionary<string, string>();
        Task<Reply> registering;
        // A wait for a browser, or for the queue's next try, ends when its count goes up.
        int signIns, alarms;
        int uploads;

        /// <summary>Registered when first needed, unless Guest is true.</summary>
        public string Name = "";
        public bool Guest;
        /// <summary>Tries for each upload or read.</summary>
        public int Attempts = 4;
        /// <summary>Seconds before the second try; it doubles.</summary>
        public double Backoff = 0.5;
        /// <summary>A longer Retry-After leaves the run in the queue.</summary>
        public double MaxWait = 30;
        /// <summary>Seconds for one request.</summary>
        public double Timeout = 30;
        /// <summary>Seconds between the tries that the queue makes by itself; with 0 it makes none.</summary>
        public double FlushEvery = 15;
        /// <summary>Names this device in the player's list.</summary>
        public string Device = "";

        /// <summary>Tells of every upload, and of a verdict that comes later.</summary>
        public event Action<Reply> OnResult;
        /// <summary>Tells of a new player, or of an absent one.</summary>
        public event Action<Json> OnPlayer;

        /// <summary>id, name and token, once registered.</summary>
        public Json Player { get; private set; }

        protected string Url { get; }

        string GuestName => Guest ? Name : "";

        /// <summary>The folder holds the player's token and the runs that wait.</summary>
        public Client(string url, string folder) : this(url, new FolderStore(folder)) { }

        public Client(string url, IStore store)
        {
            Url = url.TrimEnd('/');
            this.store = store;
            Player = StoredPlayer();
            if (Keys("").Any(key => key != "player")) Later(Soon);
        }

        /// <summary>One try at any route.</summary>
        public virtual async Task<Reply> Request(string method, string path, Json body = null, string token = "")
        {
            using (var request = new HttpRequestMessage(new HttpMethod(method), Url + path))
            using (var deadline = new CancellationTokenSource(TimeSpan.FromSeconds(Timeout)))
            {
                if (token != "") request.Headers.Add("Authorization", "Bearer " + token);
                if (body != null) request.Content = new StringContent(body.ToString(), Encoding.UTF8, "application/json");
                request.Headers.ExpectContinue = false;
                try
                {
                    // Task.Run, because finding the proxy and the host can block the caller.
                    using (var response = await Task.Run(() => Http.Value.SendAsync(request, deadline.Token)))
                    {
                        var text = Encoding.UTF8.GetString(await response.Content.ReadAsByteArrayAsync());
                        var retryAfter = response.Headers.RetryAfter?.Delta?.TotalSeconds ?? 0;
                        return ReadReply(method, path, (int)response.StatusCode, text, retryAfter);
                    }
                }
                catch (Exception error) // each runtime has its own exceptions for a broken connection
                {
                    return Offline(error.GetBaseException().Message);
                }
            }
        }

        /// <summary>Registers once and keeps the token; later calls give the same player, if the server
        /// still knows them. A guest's runs come along.</summary>
        public async Task<Reply> Register(string name = null)
        {
            name = name ?? Name;
            if (Current().Exists) await Check(Player);
            if (!Current().Exists && !Guest && name != Name) AmendNamed(Name, run => run.With("name", name));
            return await Enrol(name);
        }

        /// <summary>Plays as the owner of a token that came from elsewhere.</summary>
        public async Task<Reply> UseToken(string token) =>
            await Adopt(await Request("GET", "/v1/players/me", null, token.Trim()), token.Trim(), Name);

        /// <summary>The body has a "code", for Link on another device.</summary>
        public Task<Reply> LinkCode() => Signed("POST", "/v1/players/me/link-codes", NoFields, Current());

        /// <summary>The body has a "recovery", for Recover. It replaces the earlier one.</summary>
        public Task<Reply> RecoveryCode() => Signed("POST", "/v1/players/me/recovery", NoFields, Current());

        public Task<Reply> Link(string code) => SignInWith(NoFields.With("code", code));

        public Task<Reply> Recover(string recovery) => SignInWith(NoFields.With("recovery", recovery));

        /// <summary>Signs in through a browser, and waits for it. `show` gets a URL to open and a check to show.</summary>
        public Task<Reply> SignIn(string provider, Action<string, string> show) => SignInWith(NoFields.With("provider", provider), show);

        /// <summary>The ticket is from GetAuthTicketForWebApi("runjudge"), in hex.</summary>
        public Task<Reply> SignInWithSteam(string ticket) => SignInWith(NoFields.With("provider", "steam").With("ticket", ticket));

        /// <summary>Takes any body of POST /v1/sign-ins. Where there is a player, a provider is added to them.</summary>
        public async Task<Reply> SignInWith(Json how, Action<string, string> show = null)
        {
            var turn = Interlocked.Increment(ref signIns);
            var body = how.Keys.Aggregate(NoFields.With("name", Name).With("device", Device), (all, key) => all.With(key, how[key]));
            var doubt = how["provider"].Exists ? await Revive() : null;
            if (doubt != null) return doubt;
            var player = how["provider"].Exists && !Guest ? Current() : Nothing;
            var reply = player.Exists ? await Signed("POST", "/v1/players/me/identities", body, player) : null;
            if (reply == null || (reply.Status == 401 && !Player.Exists))
            {
                player = Nothing;
                reply = await Request("POST", "/v1/sign-ins", body);
            }
            if (reply.Status == 202 && reply.Body["wait"].Exists)
            {
                show?.Invoke(reply.Body["url"].Text, reply.Body["check"].Text);
                reply = await AwaitBrowser(reply, turn);
            }
            return await Adopt(reply, (player.Exists ? player : reply.Body)["token"].Text, Name);
        }

        /// <summary>Ends the wait of SignIn, which then gives the code "cancelled".</summary>
        public void CancelSignIn() => Interlocked.Increment(ref signIns);

        /// <summary>Forgets the player and the name at once. The reply says whether the server ended the token.</summary>
        public async Task<Reply> SignOut()
        {
            var player = Current();
            CancelSignIn();
            Leave();
            if (!player.Exists) return Success(NoFields);
            Forget(player);
            return await Request("DELETE", "/v1/players/me/tokens/current", null, player["token"].Text);
        }

        /// <summary>Erases the player on the server, and then here, with their runs that wait.</summary>
        public async Task<Reply> Erase()
        {
            var player = Current();
            var reply = await Signed("DELETE", "/v1/players/me", null, player);
            if (!player.Exists || reply.Status != 204) return reply;
            Leave();
            Forget(player);
            foreach (var key in Keys("").Where(each => Load(each)["player"].Text == player["id"].Text)) Remove(key);
            return reply;
        }

        /// <summary>Gives the player what was played here under a guest's name.</summary>
        public async Task<Reply> Bring(string guest)
        {
            var player = Current();
            if (!player.Exists) return new Reply { Code = "signed_out", Detail = "Nobody is signed in." };
            Claim(player, guest);
            return await BringClaimed(player);
        }

        /// <summary>One try, so that play can start: null means play without.</summary>
        public async Task<Json> Ticket(string board)
        {
            string path = BoardPath(board) + "/tickets", guest = GuestName;
            var reply = await (guest == "" ? TakeTicket(path)
                : Request("POST", path, NoFields.With("guest", guest).With("proof", ProofOf(guest))));
            if (reply.Status == 401 && guest == "") reply = await TakeTicket(path);
            return reply.Ok ? reply.Body : null;
        }

        /// <summary>Call after each frame, and do not wait for it.</summary>
        public Task Seal(Recorder recorder)
        {
            // Never sent twice: a late seal would say that the game ran slowly.
            var seal = recorder.TakeSeal();
            return seal == null ? Task.CompletedTask : Request("POST", $"/v1/tickets/{recorder.Ticket["id"].Text}/seals", seal);
        }

        /// <summary>Saves the run, then sends it.</summary>
        public Task<Reply> Submit(string board, Json replay)
        {
            string player;
            if (!holders.TryGetValue(replay["ticket"].Text, out player)) player = GuestName == "" ? Current()["id"].Text : "";
            // It is a guest's, a player's, or that of somebody who is yet to register.
            var run = new Json(new Fields
            {
                ["board"] = board, ["guest"] = player == "" ? GuestName : "", ["player"] = player,
                ["name"] = player == "" && !Guest ? Name : "", ["replay"] = replay,
            });
            var key = $"run-{DateTimeOffset.UtcNow.ToUnixTimeMilliseconds()}-{Verifier.HashText(run.ToString())}";
            // It counts from before it is saved, or the queue's own try could send it too.
            Interlocked.Increment(ref uploads);
            try
            {
                Save(key, run);
                return Send(key, run, Attempts);
            }
            finally { Interlocked.Decrement(ref uploads); }
        }

        /// <summary>The keys of the runs that wait, oldest first, less those that wait for another player.</summary>
        public string[] Queued() => Keys("run-").Where(key => IsOurs(Load(key))).ToArray();

        /// <summary>Sends the runs that wait now, and gives their replies.</summary>
        public Task<List<Reply>> Flush() => FlushWith(Attempts);

        /// <summary>The query is as in a URL, such as "limit=10".</summary>
        public Task<Reply> Entries(string board, string query = "") => Get($"{BoardPath(board)}/entries?{query}");

        /// <summary>The page with the registered player in its middle.</summary>
        public Task<Reply> AroundMe(string board, int limit = 9) => Entries(board, "around=me&limit=" + limit);

        /// <summary>The reply's body is a replay, for Playback.</summary>
        public Task<Reply> Download(string run) => Get($"/v1/runs/{Uri.EscapeDataString(run)}/replay?encoding=rle");

        protected virtual Task Wait(double seconds) => Task.Delay(TimeSpan.FromSeconds(seconds));

        protected static Reply Offline(string cause) => new Reply { Code = "offline", Detail = "No answer from the server: " + cause };

        protected static Reply ReadReply(string method, string path, int status, string text, double retryAfter)
        {
            var reply = new Reply { Status = status, Body = Json.Parse(text), RetryAfter = retryAfter };
            // A proxy's own JSON must not pass for a token or a verdict.
            var creates = method == "POST" && Regex.IsMatch(path, "/(players|tickets|runs)$");
            if (status < 300 && (creates ? reply.Body["id"].Exists : status == 204 || reply.Body.Exists)) return reply;
            var ours = status >= 300 && reply.Body["code"].Exists && reply.Body["detail"].Exists;
            reply.Code = ours ? reply.Body["code"].Text : "bad_reply";
            reply.Detail = ours ? reply.Body["detail"].Text : $"The answer (HTTP {status}) is not from a runjudge server.";
            return reply;
        }

        static string BoardPath(string board) => "/v1/boards/" + Uri.EscapeDataString(board);

        static Reply Success(Json body) => new Reply { Status = 200, Body = body };

        Task<Reply> Get(string path) => Retry(() => Signed("GET", path, null, Guest ? Nothing : Current()), Attempts);

        async Task<Reply> Retry(Func<Task<Reply>> attempt, int attempts)
        {
            for (var tries = 1; ; tries++)
            {
                var reply = await attempt();
                var wait = reply.RetryAfter > 0 ? reply.RetryAfter : Backoff * Math.Pow(2, tries - 1) * (1 + new Random().NextDouble());
                if (!reply.IsTransient || tries >= attempts || wait > MaxWait) return reply;
                await Wait(wait);
            }
        }

        // ---- The player ----

        static bool SameToken(Json one, Json other) => one["token"].Text == other["token"].Text;

        static Json PlayerOf(string id, string name, string token) => NoFields.With("id", id).With("name", name).With("token", token);

        Json StoredPlayer()
        {
            var stored = Load("player");
            return stored["token"].Exists ? stored : Nothing;
        }

        // A client keeps its player. Having none, it takes one that another process has saved since.
        Json Current()
        {
            lock (storeLock)
            {
                if (Player.Exists || !(Player = StoredPlayer()).Exists) return Player;
            }
            OnPlayer?.Invoke(Player);
            return Player;
        }

        async Task<Reply> Signed(string method, string path, Json body, Json player)
        {
            var reply = await Request(method, path, body, player["token"].Text);
            if (reply.Status == 401 && player.Exists) await Check(player);
            return reply;
        }

        // Sets aside a token that the server says is nobody's, and follows a rename.
        async Task Check(Json player)
        {
            var reply = await Request("GET", "/v1/players/me", null, player["token"].Text);
            if (reply.Code == "unauthorized")
            {
                Save(RefusedKey(player), player.With("since", UnixSeconds));
                Forget(player);
                await Revive();
            }
            var name = reply.Body["name"];
            if (!reply.Ok || !name.Exists || name.Text == player["name"].Text) return;
            lock (storeLock)
            {
                if (SameToken(Player, player)) Player = player.With("name", name.Text);
                Replace(player["token"].Text, player.With("name", name.Text));
            }
        }

        static string RefusedKey(Json player) => "refused-" + Verifier.HashText(player["id"].Text);

        // A server on the wrong database refuses good tokens. So a client with no player tries those
        // that were set aside. Gives a reply only if it leaves one of them in doubt.
        async Task<Reply> Revive()
        {
            foreach (var key in Keys("refused-"))
            {
                var refused = Load(key);
                if (Current().Exists || !refused["token"].Exists) continue;
                var reply = await Request("GET", "/v1/players/me", null, refused["token"].Text);
                if (reply.Code == "unauthorized" && UnixSeconds - refused["since"].Number() > RefusedSeconds) Remove(key);
                if (Current().Exists || !Load(key).Exists || reply.Code == "unauthorized" || reply.Code == "banned") continue;
                if (!reply.Ok) return reply;
                if (!reply.Body["id"].Exists) continue;
                string id = refused["id"].Text, name = reply.Body["name"].Text;
                lock (storeLock)
                {
                    var player = PlayerOf(id, name, refused["token"].Text);
                    if (!Replace("", player)) continue;
                    Player = player;
                    Remove(key);
                    // Whoever had their name here meanwhile stood in for them.
                    foreach (var other in Keys("refused-").Select(Load).Where(each => each["name"].Text == name))
                        Inherit(other["id"].Text, id);
                    AmendNamed(Name, run => run.With("player", id));
                }
                Later(Soon);
                OnPlayer?.Invoke(Player);
            }
            return null;
        }

        // Gives one id's runs, proofs and tickets to another.
        void Inherit(string former, string heir)
        {
            foreach (var key in Keys("run-").Concat(Keys("guest-")))
            {
                var kept = Load(key);
                if (kept["player"].Text == former) Save(key, kept.With("player", heir));
            }
            foreach (var ticket in holders.Keys) holders.TryUpdate(ticket, heir, former);
        }

        void Forget(Json player)
        {
            lock (storeLock)
            {
                Replace(player["token"].Text, Nothing);
                if (!SameToken(Player, player)) return;
                Player = Nothing;
            }
            OnPlayer?.Invoke(Nothing);
        }

        // Leaves nothing by which a player could come back unasked.
        void Leave()
        {
            Name = "";
            foreach (var key in Keys("refused-")) Remove(key);
        }

        // The only way in which the saved player changes. False if their token is not the one
        // expected, which is "" for nobody and null for anybody.
        bool Replace(string expected, Json player)
        {
            lock (storeLock)
            {
                var held = LockStore();
                var before = StoredPlayer();
                var asExpected = expected == null || expected == before["token"].Text;
                if (asExpected && before.Exists && before["id"].Text != player["id"].Text)
                {
                    // Runs that name nobody, as those of 1.0.0, are this player's and not the next one's.
                    Amend(run => run["guest"].Text == "" && run["name"].Text == "", run => run.With("player", before["id"].Text));
                    Remove("player");
                }
                if (asExpected && player.Exists) Save("player", player);
                Remove(held);
                return asExpected;
            }
        }

        // The player, who is registered if there is none.
        Task<Reply> Enrol(string name)
        {
            var player = Current();
            if (player.Exists) return Task.FromResult(Success(player));
            lock (registeringLock)
            {
                if (registering == null || registering.IsCompleted) registering = Create(name);
                return registering;
            }
        }

        async Task<Reply> Create(string name)
        {
            var former = Name;
            if (!Guest) Name = name;
            if (name == "") return new Reply { Code = "no_name", Detail = "No name is set." };
            var doubt = await Revive();
            if (doubt != null || Player.Exists) return doubt ?? Success(Player);
            var reply = await Request("POST", "/v1/players", NoFields.With("name", name).With("device", Device));
            var token = reply.Body["token"].Text;
            bool saved;
            lock (storeLock)
            {
                var player = PlayerOf(reply.Body["id"].Text, reply.Body["name"].Text, token);
                saved = reply.Ok && token != "" && !Player.Exists && Replace("", player);
                if (saved) Player = player;
            }
            var first = saved ? Nothing : Current();
            if (first.Exists)
            {
                // Another process was quicker. Its player stays, and this one gives the name back.
                if (reply.Ok) await Request("DELETE", "/v1/players/me", null, token);
                AmendNamed(name, run => run.With("player", first["id"].Text));
                return Success(first);
            }
            // Those runs go out under whatever name the player picks next.
            if (reply.Code == "name_taken") AmendNamed(name, run => run.With("name", ""));
            if (reply.Ok) Name = name;
            return await Adopt(reply, token, former, saved);
        }

        // Makes a reply's player this device's, with what they played here before.
        async Task<Reply> Adopt(Reply reply, string token, string formerName, bool saved = false)
        {
            if (!reply.Ok) return reply;
            string id = reply.Body["id"].Text, name = reply.Body["name"].Text;
            if (id == "" || token == "")
                return new Reply { Status = reply.Status, Code = "bad_reply", Detail = "The answer is not from a runjudge server." };
            var player = PlayerOf(id, name, token);
            lock (storeLock)
            {
                if (!saved) Replace(null, player);
                Player = player;
                Remove(RefusedKey(player));
                foreach (var former in reply.Body["merged"].Items) Inherit(former.Text, id);
                Guest = false;
                Claim(player, "", formerName, Name, name);
            }
            await BringClaimed(player);
            OnPlayer?.Invoke(Player);
            reply.Body = reply.Body.With("token", token);
            return reply;
        }

        async Task<Reply> AwaitBrowser(Reply reply, int turn)
        {
            var begun = reply.Body;
            var deadline = DateTime.UtcNow.AddSeconds(SignInSeconds);
            while (reply.Status == 202 || (reply.IsTransient && DateTime.UtcNow < deadline))
            {
                await Wait(Math.Max(begun["interval"].Number(), reply.RetryAfter));
                if (turn == signIns) reply = await Request("POST", "/v1/sign-ins", NoFields.With("wait", begun["wait"].Text));
                if (turn != signIns) return new Reply { Code = "cancelled", Detail = "The sign-in was cancelled." };
            }
            return reply;
        }

        async Task<Reply> TakeTicket(string path)
        {
            var named = await Enrol(Name);
            if (!named.Ok) return named;
            var reply = await Signed("POST", path, NoFields, named.Body);
            if (reply.Ok) holders[reply.Body["id"].Text] = named.Body["id"].Text;
            return reply;
        }

        // ---- Guests ----

        // Each proof has a key of its own, so two processes that make one at once lose neither.
        Json[] ProofsOf(string player) =>
            Keys("guest-").Select(Load).Where(kept => kept["proof"].Exists && kept["player"].Text == player).ToArray();

        void SaveProof(string proof, string name, string player) =>
            Save("guest-" + proof, NoFields.With("name", name).With("proof", proof).With("player", player));

        string ProofOf(string name)
        {
            var kept = ProofsOf("").FirstOrDefault(each => each["name"].Text == name);
            if (kept != null) return kept["proof"].Text;
            var bytes = new byte[16];
            using (var source = RandomNumberGenerator.Create()) source.GetBytes(bytes);
            var proof = string.Concat(bytes.Select(part => part.ToString("x2")));
            SaveProof(proof, name, "");
            return proof;
        }

        // Marks the runs and proofs of these names as the player's.
        void Claim(Json player, params string[] names)
        {
            var id = player["id"].Text;
            foreach (var kept in ProofsOf("").Where(each => names.Contains(each["name"].Text)))
                SaveProof(kept["proof"].Text, kept["name"].Text, id);
            Amend(run => names.Contains(run[run["guest"].Text != "" ? "guest" : "name"].Text), run => run.With("guest", "").With("player", id));
            Later(Soon);
        }

        async Task<Reply> BringClaimed(Json player)
        {
            var reply = Success(NoFields);
            foreach (var proof in ProofsOf(player["id"].Text).Select(kept => kept["proof"].Text))
            {
                reply = await Signed("POST", "/v1/players/me/guest-runs", NoFields.With("proof", proof), player);
                if (reply.IsTransient) Later(FlushEvery);
                if (!reply.Ok) break;
                if (reply.Body["brought"].Exists) Remove("guest-" + proof);
            }
            return reply;
        }

        // ---- The queue ----

        // Changes runs that are no player's yet.
        void Amend(Func<Json, bool> chosen, Func<Json, Json> change)
        {
            lock (storeLock)
            {
                foreach (var key in Keys("run-"))
                {
                    var run = Load(key);
                    if (run["replay"].Exists && run["player"].Text == "" && chosen(run)) Save(key, change(run));
                }
            }
        }

        void AmendNamed(string name, Func<Json, Json> change) =>
            Amend(run => run["guest"].Text == "" && run["name"].Exists && run["name"].Text == name, change);

        // May the run go out now?
        bool IsOurs(Json run)
        {
            var player = Current();
            if (run["player"].Text != "") return run["player"].Text == player["id"].Text;
            string name = run["name"].Text, ours = GuestName == "" && player.Exists ? player["name"].Text : Name;
            return name == "" || ours == "" || name == ours;
        }

        // Has the queue go out by itself in some seconds.
        async void Later(double seconds)
        {
            var alarm = Interlocked.Increment(ref alarms);
            if (seconds <= 0) return;
            await Wait(seconds);
            if (alarm != alarms || FlushEvery <= 0) return;
            if (uploads > 0) Later(Soon);
            else await FlushWith(1);
        }

        async Task<List<Reply>> FlushWith(int attempts)
        {
            var replies = new List<Reply>();
            if (await Revive() != null) Later(FlushEvery);
            foreach (var key in Keys("run-"))
            {
                var run = Load(key);
                if (!run["replay"].Exists || !IsOurs(run)) continue;
                replies.Add(await Send(key, run, attempts));
                if (replies.Last().IsTransient) return replies;
            }
            var player = Player;
            if (player.Exists) await BringClaimed(player);
            foreach (var note in Keys("pending-")) await AskForVerdict(note);
            return replies;
        }

        Json Reload(string key, Json run)
        {
            var saved = Load(key);
            return saved.Exists ? saved : run;
        }

        // One try. A sign-in may claim the run at any wait, so it is read again after each.
        async Task<Reply> Upload(string key, Json run)
        {
            run = Reload(key, run);
            var path = BoardPath(run["board"].Text) + "/runs";
            // 1.0.0 wrote no "player".
            var owned = run["player"].Exists ? run["player"].Text != "" : Current().Exists;
            var guest = run["guest"].Text != "" || owned ? run["guest"].Text : GuestName;
            if (guest != "")
            {
                var proof = ProofOf(guest);
                var reply = await Request("POST", path, run["replay"].With("guest", guest).With("proof", proof));
                var claimant = Reload(key, run)["player"].Text;
                if (claimant != "") SaveProof(proof, guest, claimant);
                return reply;
            }
            var named = run["player"].Text == "" ? await Enrol(Name) : null;
            if (named != null && !named.Ok)
            {
                // A refused name is no verdict on the run. The reply is copied, as other callers may share it.
                var status = named.IsTransient ? named.Status : 401;
                return new Reply { Status = status, Body = named.Body, Code = named.Code, Detail = named.Detail, RetryAfter = named.RetryAfter };
            }
            var player = Current();
            if (!player.Exists || !IsOurs(Reload(key, run)))
                return new Reply { Code = "signed_out", Detail = "The run waits for its player to sign in." };
            // If it got there as a guest's and the reply was lost, it must not now pass for a copy.
            var brought = await BringClaimed(player);
            return brought.IsTransient ? brought : await Signed("POST", path, run["replay"], player);
        }

        async Task<Reply> Send(string key, Json run, int attempts)
        {
            Reply reply;
            string board = run["board"].Text, guest = run["guest"].Text;
            Interlocked.Increment(ref uploads);
            try { reply = await Retry(() => Upload(key, run), attempts); }
            finally { Interlocked.Decrement(ref uploads); }
            if (reply.IsSettled)
            {
                Remove(key);
                return Tell(await AwaitVerdict(reply, key, board), key, board);
            }
            reply.Queued = true;
            // A guest's runs, too, go out under the next name.
            if (reply.Code == "name_taken" && guest != "")
                Amend(other => other["guest"].Text == guest, other => other.With("guest", "").With("player", ""));
            Later(Math.Max(reply.RetryAfter, FlushEvery * (reply.IsTransient || reply.Code == "no_name" ? 1 : Patience)));
            return Tell(reply, key, board);
        }

        async Task<Reply> AwaitVerdict(Reply reply, string key, string board)
        {
            for (var tries = 0; reply.Body["status"].Text == "pending" && tries < Attempts; tries++)
            {
                await Wait(Backoff * Math.Pow(2, tries));
                var polled = await Request("GET", "/v1/runs/" + reply.Body["id"].Text);
                if (polled.Ok && polled.Body["id"].Exists) reply = polled;
            }
            if (reply.Body["status"].Text != "pending") return reply;
            Save("pending-" + key, NoFields.With("id", reply.Body["id"].Text).With("key", key).With("board", board));
            Later(FlushEvery);
            return reply;
        }

        async Task AskForVerdict(string note)
        {
            var pending = Load(note);
            if (!pending["id"].Exists) return;
            var reply = await Request("GET", "/v1/runs/" + pending["id"].Text);
            if (reply.Code == "not_found" || (reply.Body["id"].Exists && reply.Body["status"].Text != "pending"))
            {
                Remove(note);
                Tell(reply, pending["key"].Text, pending["board"].Text);
            }
            else Later(FlushEvery);
        }

        Reply Tell(Reply reply, string key, string board)
        {
            reply.Key = key;
            reply.Board = board;
            OnResult?.Invoke(reply);
            return reply;
        }

        // ---- The store ----

        static long UnixSeconds => DateTimeOffset.UtcNow.ToUnixTimeSeconds();

        // A process has the lock if it writes a lock file and then finds no other. Gives the key to remove.
        string LockStore()
        {
            while (true)
            {
                var random = Guid.NewGuid();
                var own = $"lock-{UnixSeconds}-{random:N}";
                var alone = true;
                Save(own, NoFields);
                foreach (var key in Keys("lock-").Where(each => each != own))
                {
                    long since;
                    long.TryParse(key.Split('-')[1], out since);
                    if (Math.Abs(UnixSeconds - since) >= LockSeconds) Remove(key);
                    else alone = false;
                }
                if (alone) return own;
                Remove(own);
                Thread.Sleep(random.ToByteArray()[0] % 20);
            }
        }

        string[] Keys(string prefix)
        {
            var keys = unsaved.Keys.ToList();
            TryStore(() => keys.AddRange(store.Keys));
            return keys.Distinct().Where(key => key.StartsWith(prefix, StringComparison.Ordinal))
                .OrderBy(key => key, StringComparer.Ordinal).ToArray();
        }

        void Remove(string key)
        {
            Json removed;
            unsaved.TryRemove(key, out removed);
            TryStore(() => store.Remove(key));
        }

        static bool TryStore(Action work)
        {
            try { work(); }
            catch (Exception error) when (error is IOException || error is UnauthorizedAccessException) { return false; }
            return true;
        }

        Json Load(string key)
        {
            Json value;
            if (!unsaved.TryGetValue(key, out value)) TryStore(() => value = Json.Parse(store.Get(key) ?? ""));
            return value ?? new Json(null);
        }

        void Save(string key, Json value)
        {
            unsaved[key] = value;
            if (TryStore(() => store.Set(key, value.ToString()))) unsaved.TryRemove(key, out value);
            else Console.Error.WriteLine($"runjudge: {key} cannot be saved, and is kept in memory only");
        }
    }
}
