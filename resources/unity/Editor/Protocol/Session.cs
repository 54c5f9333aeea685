using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;

namespace Flagpost
{
    /// <summary>What each call means. It keeps its state in the editor, to outlive a domain reload.</summary>
    sealed class Session
    {
        // A Flagpost that dies during a restore must not leave auto-refresh off.
        static readonly TimeSpan LongestHold = TimeSpan.FromMinutes(10);
        static readonly TimeSpan BetweenChecks = TimeSpan.FromSeconds(2);

        readonly IEditor editor;
        DateTime nextCheck;

        public Session(IEditor editor) { this.editor = editor; }

        /// <summary>Changed on disk and not reloaded yet.</summary>
        HashSet<string> Waiting
        {
            get { return Recall("stale"); }
            set { editor["stale"] = string.Join("\n", value); }
        }

        /// <summary>The waiting paths for which Flagpost asks the user to pick a side.</summary>
        HashSet<string> Conflicts
        {
            get { return Recall("conflicts"); }
            set { editor["conflicts"] = string.Join("\n", value); }
        }

        /// <summary>The project settings that changed on disk since Unity started.</summary>
        HashSet<string> ChangedSettings
        {
            get { return Recall("settings"); }
            set { editor["settings"] = string.Join("\n", value); }
        }

        bool Held => editor["heldUntil"] != "";

        /// <summary>Whether something waits for a tick, though no call does.</summary>
        public bool WorkLeft => Held || editor["stale"] != "" || editor.Reopening;

        public Dictionary<string, object> Answer(Dictionary<string, object> call, DateTime now)
        {
            var notes = new List<string>();
            var answer = new Dictionary<string, object> { ["ok"] = true, ["notes"] = notes };
            switch (Json.Text(call, "op"))
            {
                case "unsaved":
                    if (Json.IsTrue(call, "thorough") && !editor.Playing) editor.Search(notes);
                    answer["playing"] = editor.Playing;
                    answer["stale"] = Stale();
                    answer["unsaved"] = editor.Playing ? new List<string>() : editor.Unsaved();
                    answer["untitled"] = editor.Playing ? new List<string>() : editor.Untitled();
                    if (editor.Playing)
                        notes.Add("Nothing is saved in play mode, not even edits made before it began.");
                    break;
                case "save_all":
                    Save(Json.Texts(call, "skip"), notes);
                    break;
                case "hold":
                    if (!Held) editor.HoldRefresh(true);
                    editor["heldUntil"] = (now + LongestHold).Ticks.ToString(CultureInfo.InvariantCulture);
                    break;
                case "reload":
                    var paths = Json.Texts(call, "changed").Concat(Json.Texts(call, "removed"));
                    Waiting = new HashSet<string>(Waiting.Concat(paths));
                    EndHold();
                    answer["conflicts"] = Conflicts = CatchUp();
                    break;
                default:
                    throw new FormatException("unknown op");
            }
            return answer;
        }

        public void Tick(DateTime now)
        {
            if (now < nextCheck) return;
            nextCheck = now + BetweenChecks;
            if (Held && now.Ticks > long.Parse(editor["heldUntil"], CultureInfo.InvariantCulture)) EndHold();
            if (!Held) CatchUp();
        }

        public void EndHold()
        {
            if (!Held) return;
            editor["heldUntil"] = "";
            editor.HoldRefresh(false);
        }

        /// <summary>Gives the way out for each document that may differ from its file.</summary>
        Dictionary<string, object> Stale()
        {
            var stale = new Dictionary<string, object>();
            foreach (var path in editor.LoadedWithOldScripts())
                stale[path] = "It was loaded while scripts did not compile. Fix them, then open it again without saving.";
            foreach (var path in ChangedSettings)
                stale[path] = "Unity may still hold the old settings. Restart it before you change any.";
            foreach (var path in Waiting.Except(Conflicts))
                stale[path] = editor.Playing
                    ? "It is reloaded when play mode ends."
                    : "Unsaved edits keep Unity from reloading it. Save or discard them there.";
            return stale;
        }

        void Save(List<string> skip, List<string> notes)
        {
            EndHold(); // Flagpost never saves during a restore, so that one was interrupted
            if (editor.Playing) return;
            editor.Search(notes);
            var paths = new HashSet<string>(editor.Unsaved().Except(skip).Except(Stale().Keys));
            editor.Save(paths, notes);
        }

        /// <summary>
        /// Unity refreshes all files or none, and drops an asset's unsaved edits when it does. So one
        /// conflict makes the whole reload wait. Returns the conflicts.
        /// </summary>
        HashSet<string> CatchUp()
        {
            var waiting = Waiting;
            var conflicts = new HashSet<string>();
            if (waiting.Count == 0 || editor.Playing) return conflicts;
            // The slow search comes last, so that a reload that has to wait does not repeat it.
            conflicts.UnionWith(editor.Unsaved().Where(waiting.Contains));
            if (conflicts.Count > 0 || !editor.CanReload(waiting)) return conflicts;
            editor.Search(new List<string>());
            conflicts.UnionWith(editor.Unsaved().Where(waiting.Contains));
            if (conflicts.Count > 0) return conflicts;
            editor.Reload(waiting);
            ChangedSettings = new HashSet<string>(ChangedSettings.Concat(waiting.Where(IsSettings)));
            Waiting = Conflicts = new HashSet<string>();
            return conflicts;
        }

        static bool IsSettings(string path) =>
            path.StartsWith("ProjectSettings/", StringComparison.Ordinal) && path.EndsWith(".asset", StringComparison.Ordinal);

        HashSet<string> Recall(string key) =>
            new HashSet<string>(editor[key].Split(new[] { '\n' }, StringSplitOptions.RemoveEmptyEntries));
    }
}
