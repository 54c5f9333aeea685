using System.Collections.Generic;

namespace Flagpost
{
    /// <summary>
    /// What the protocol needs of Unity. All but Wake are called only on the main thread. Paths are
    /// relative to the project, with "/". An exception's message is the error that the user sees.
    /// </summary>
    interface IEditor
    {
        bool Playing { get; }

        /// <summary>Whether scenes that a reload closed have yet to be opened again.</summary>
        bool Reopening { get; }

        /// <summary>Makes an editor with no focus run its main loop once. Any thread may call it.</summary>
        void Wake();

        /// <summary>Lists the edited documents that are known. Search finds the others.</summary>
        List<string> Unsaved();

        /// <summary>Looks through every loaded object for unsaved edits, which is slow.</summary>
        void Search(List<string> notes);

        /// <summary>The open scenes that were reloaded while the scripts did not compile.</summary>
        List<string> LoadedWithOldScripts();

        List<string> Untitled();

        void Save(HashSet<string> paths, List<string> notes);

        /// <summary>Unity counts these calls, also across a domain reload, so they come in pairs.</summary>
        void HoldRefresh(bool held);

        /// <summary>False if unsaved edits to other documents would be lost with these.</summary>
        bool CanReload(HashSet<string> paths);

        /// <summary>Reloads these, none of which has unsaved edits.</summary>
        void Reload(HashSet<string> paths);

        /// <summary>Text that outlives a domain reload but not the process. Empty at first.</summary>
        string this[string key] { get; set; }
    }
}
