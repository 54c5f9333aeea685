// Text buffers in Unity's place, under the add-on's real protocol half. It takes one JSON command
// a line, and prints its state after each.
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Threading;
using Flagpost;

sealed class Harness : IEditor
{
    readonly Dictionary<string, string> state = new Dictionary<string, string>();
    readonly Dictionary<string, object> buffers = new Dictionary<string, object>();
    readonly HashSet<string> dirty = new HashSet<string>();
    readonly HashSet<string> unnoticed = new HashSet<string>();
    readonly List<string> calls = new List<string>();
    Server server;
    TimeSpan ahead;
    bool frozen, recompiles, unfocused;
    string failure;
    int holds, searches, woken;

    public bool Playing { get; set; }

    public string this[string key]
    {
        get { return state.ContainsKey(key) ? state[key] : ""; }
        set { state[key] = value; }
    }

    public bool Reopening => false;

    public void Wake() => Interlocked.Exchange(ref woken, 1);

    public void Search(List<string> notes)
    {
        searches++;
        dirty.UnionWith(unnoticed);
        unnoticed.Clear();
    }

    public List<string> LoadedWithOldScripts() => new List<string>();

    public bool CanReload(HashSet<string> paths) => true;

    public List<string> Unsaved() => dirty.ToList();

    public List<string> Untitled() => new List<string>();

    public void Save(HashSet<string> paths, List<string> notes)
    {
        if (failure != null) throw new IOException(failure);
        foreach (var path in paths) File.WriteAllText(path, (string)buffers[path]);
        dirty.ExceptWith(paths);
    }

    public void HoldRefresh(bool held)
    {
        holds += held ? 1 : -1;
        calls.Add(held ? "hold" : "release");
    }

    public void Reload(HashSet<string> paths)
    {
        calls.Add("reload");
        foreach (var path in paths.Where(buffers.ContainsKey))
            if (File.Exists(path)) buffers[path] = File.ReadAllText(path);
            else buffers.Remove(path);
        recompiles = paths.Any(path => path.EndsWith(".cs"));
    }

    void Start() => server = new Server(this, "Unity 6", Directory.GetCurrentDirectory(), new DataFolder(false));

    void Obey(List<string> words)
    {
        switch (words[0])
        {
            case "open": buffers[words[1]] = File.ReadAllText(words[1]); break;
            case "type": buffers[words[1]] = words[2]; dirty.Add(words[1]); break;
            case "script": buffers[words[1]] = words[2]; unnoticed.Add(words[1]); break;
            case "unfocus": unfocused = true; break;
            case "searches": Console.WriteLine(searches); return;
            case "clone": Console.WriteLine(Json.Write(Instance.IsClone(words.Skip(2).ToArray(), words[1]))); return;
            case "fail": failure = words[1]; break;
            case "play": Playing = true; break;
            case "stop": Playing = false; break;
            case "freeze": frozen = true; break;
            case "thaw": frozen = false; break;
            case "minutes": ahead += TimeSpan.FromMinutes(int.Parse(words[1])); server.Pump(DateTime.UtcNow + ahead); break;
            case "unload": server.Pause(); server = null; break;
            case "load": Start(); break;
            case "menu": new DataFolder(false).OpenFlagpost(words[1]); break;
        }
        Console.WriteLine(Json.Write(new Dictionary<string, object> { ["buffers"] = buffers, ["holds"] = holds, ["calls"] = calls }));
    }

    static void Main()
    {
        var lines = new BlockingCollection<string>();
        new Thread(() =>
        {
            for (string line; (line = Console.ReadLine()) != null;) lines.Add(line);
            lines.CompleteAdding();
        }).Start();
        var editor = new Harness();
        editor.Start();
        while (!lines.IsCompleted)
        {
            string line;
            if (lines.TryTake(out line, 2)) editor.Obey(Json.Texts(Json.Read(line), "do"));
            var ticks = Interlocked.Exchange(ref editor.woken, 0) == 1 || !editor.unfocused;
            if (ticks && !editor.frozen) editor.server?.Pump(DateTime.UtcNow + editor.ahead);
            if (!editor.recompiles) continue;
            editor.recompiles = false;
            editor.server.Pause();
            editor.Start();
        }
        editor.server?.Close();
    }
}
