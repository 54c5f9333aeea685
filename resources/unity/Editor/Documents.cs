// Not run in Unity: its calls are checked only against Unity's reference.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using UnityEditor;
using UnityEditor.SceneManagement;
using UnityEngine;
using UnityEngine.SceneManagement;
using Object = UnityEngine.Object;

namespace Flagpost
{
    /// <summary>Unity's open scenes, the prefab in Prefab Mode and the loaded assets.</summary>
    sealed class Documents : IEditor
    {
        // Internal, and marked as safe for any thread. Without it, calls wait for Unity's own ticks.
        static readonly MethodInfo SignalTick = typeof(EditorApplication).GetMethod(
            "SignalTick", BindingFlags.Static | BindingFlags.NonPublic | BindingFlags.Public, null, Type.EmptyTypes, null);

        readonly string prefix;
        // The assets that may have unsaved edits, so that a poll need not look through all objects.
        readonly HashSet<Object> watched = new HashSet<Object>();

        public Documents(string root) { prefix = root.Replace('\\', '/').TrimEnd('/') + "/"; }

        public string this[string key]
        {
            get { return SessionState.GetString("dev.flagpost." + key, ""); }
            set { SessionState.SetString("dev.flagpost." + key, value); }
        }

        public bool Playing => EditorApplication.isPlaying || EditorApplication.isPlayingOrWillChangePlaymode;

        public bool Reopening => this["closed"] != "";

        static PrefabStage Prefab => PrefabStageUtility.GetCurrentPrefabStage();

        static bool PrefabIsDirty => Prefab != null && Prefab.scene.isDirty;

        static List<Scene> Scenes =>
            Enumerable.Range(0, SceneManager.sceneCount).Select(SceneManager.GetSceneAt).ToList();

        static IEnumerable<Scene> DirtyScenes => Scenes.Where(scene => scene.isLoaded && scene.isDirty);

        public void Wake() => SignalTick?.Invoke(null, null);

        /// <summary>Notes the assets that an edit with an undo step changes, and lets the edit pass.</summary>
        public UndoPropertyModification[] Watch(UndoPropertyModification[] edits)
        {
            watched.UnionWith(edits.Select(edit => edit.currentValue?.target)
                .Where(target => target != null && EditorUtility.IsPersistent(target)));
            return edits;
        }

        public void Search(List<string> notes)
        {
            var loaded = Resources.FindObjectsOfTypeAll<Object>();
            watched.Clear();
            watched.UnionWith(loaded.Where(IsDirtyAsset));
            foreach (var window in loaded.OfType<EditorWindow>().Where(window => window.hasUnsavedChanges))
                notes.Add("The window " + window.titleContent.text + " has edits that only you can save.");
        }

        public List<string> Unsaved()
        {
            var paths = DirtyScenes.Select(scene => OnDisk(scene.path)).Concat(DirtyAssets().Select(OnDisk)).ToList();
            if (PrefabIsDirty) paths.Add(OnDisk(Prefab.assetPath));
            return paths.Where(path => path != "").Distinct().ToList();
        }

        public List<string> Untitled() =>
            DirtyScenes.Where(scene => string.IsNullOrEmpty(scene.path)).Select(scene => "Untitled scene").ToList();

        public void Save(HashSet<string> paths, List<string> notes)
        {
            // Saving a prefab can dirty the scenes that use it, so it goes first.
            if (PrefabIsDirty && paths.Contains(OnDisk(Prefab.assetPath)))
            {
                bool saved;
                PrefabUtility.SaveAsPrefabAsset(Prefab.prefabContentsRoot, Prefab.assetPath, out saved);
                if (!saved) throw new IOException(Prefab.assetPath + " was not written; see the Console");
                Prefab.ClearDirtiness();
            }
            foreach (var scene in DirtyScenes.Where(scene => paths.Contains(OnDisk(scene.path))).ToList())
                if (!EditorSceneManager.SaveScene(scene))
                    throw new IOException(scene.path + " was not written; see the Console");
            // SaveAssets would also write the files that Flagpost asked to skip.
            foreach (var asset in DirtyAssets().Where(asset => paths.Contains(OnDisk(asset))))
                if (asset != null) AssetDatabase.SaveAssetIfDirty(asset);
            foreach (var path in DirtyAssets().Select(OnDisk).Where(paths.Contains).Distinct())
                notes.Add(path + " still has unsaved edits. Use File > Save Project.");
        }

        public void HoldRefresh(bool held)
        {
            if (held) AssetDatabase.DisallowAutoRefresh();
            else AssetDatabase.AllowAutoRefresh();
        }

        /// <summary>Closing a scene can end Prefab Mode.</summary>
        public bool CanReload(HashSet<string> paths) =>
            !(PrefabIsDirty && Scenes.Any(scene => paths.Contains(OnDisk(scene.path))));

        /// <summary>Scenes close before the refresh, or Unity would ask about them in a modal dialog.</summary>
        public void Reload(HashSet<string> paths)
        {
            var stale = Scenes.Where(scene => paths.Contains(OnDisk(scene.path))).ToList();
            if (Prefab != null && !PrefabIsDirty && !File.Exists(Path.GetFullPath(Prefab.assetPath)))
                StageUtility.GoToMainStage();
            if (stale.Count > 0) Close(stale);
            AssetDatabase.Refresh();
            Tick();
        }

        public List<string> LoadedWithOldScripts() => Scenes
            .Where(scene => scene.isLoaded && this["oldScripts " + scene.path] != "")
            .Select(scene => OnDisk(scene.path))
            .ToList();

        public void Opened(Scene scene)
        {
            if (!EditorUtility.scriptCompilationFailed) this["oldScripts " + scene.path] = "";
        }

        /// <summary>
        /// Reopens the scenes that Reload closed. That waits for the compiler, since a scene loaded
        /// with outdated scripts loses the fields that they lack.
        /// </summary>
        public void Tick()
        {
            if (!Reopening || EditorApplication.isCompiling || Playing || PrefabIsDirty) return;
            var closed = Json.Read(this["closed"]);
            this["closed"] = "";
            foreach (var path in Json.Texts(closed, "loaded").Where(Exists))
            {
                if (SceneManager.GetSceneByPath(path).isLoaded) continue;
                var blank = Scenes.All(scene => string.IsNullOrEmpty(scene.path) && !scene.isDirty);
                EditorSceneManager.OpenScene(path, blank ? OpenSceneMode.Single : OpenSceneMode.Additive);
                if (EditorUtility.scriptCompilationFailed) this["oldScripts " + path] = "yes";
            }
            foreach (var path in Json.Texts(closed, "unloaded").Where(Exists))
                if (!SceneManager.GetSceneByPath(path).IsValid())
                    EditorSceneManager.OpenScene(path, OpenSceneMode.AdditiveWithoutLoading);
            var active = SceneManager.GetSceneByPath(Json.Text(closed, "active"));
            if (active.isLoaded) SceneManager.SetActiveScene(active);
        }

        void Close(List<Scene> stale)
        {
            var earlier = Json.Read(this["closed"] == "" ? "{}" : this["closed"]);
            var titled = Scenes.Where(scene => !string.IsNullOrEmpty(scene.path)).ToList();
            this["closed"] = Json.Write(new Dictionary<string, object>
            {
                ["loaded"] = Json.Texts(earlier, "loaded").Union(titled.Where(s => s.isLoaded).Select(s => s.path)),
                ["unloaded"] = Json.Texts(earlier, "unloaded").Union(titled.Where(s => !s.isLoaded).Select(s => s.path)),
                ["active"] = Json.Text(earlier, "active") ?? SceneManager.GetActiveScene().path ?? "",
            });
            // Unity never closes its last loaded scene.
            if (Scenes.All(scene => !scene.isLoaded || stale.Contains(scene)))
                EditorSceneManager.NewScene(NewSceneSetup.EmptyScene, NewSceneMode.Single);
            else
                foreach (var scene in stale) EditorSceneManager.CloseScene(scene, !Exists(scene.path));
        }

        static bool Exists(string assetPath) => File.Exists(Path.GetFullPath(assetPath));

        static bool IsDirtyAsset(Object asset) =>
            asset != null && EditorUtility.IsPersistent(asset) && EditorUtility.IsDirty(asset);

        /// <summary>Imported assets such as fonts and shaders can be dirty, but Unity never writes them.</summary>
        List<Object> DirtyAssets() => watched.Union(new[] { Selection.activeObject })
            .Where(IsDirtyAsset)
            .Where(asset => !(asset is AssetImporter) && (AssetDatabase.IsNativeAsset(asset)
                || OnDisk(asset).EndsWith(".prefab", StringComparison.Ordinal)
                || OnDisk(asset).StartsWith("ProjectSettings/", StringComparison.Ordinal)))
            .ToList();

        string OnDisk(Object asset) => OnDisk(AssetDatabase.GetAssetPath(asset));

        /// <summary>
        /// Empty for what is not the project's own file. A package's asset paths are virtual, and
        /// Unity's Path.GetFullPath resolves them.
        /// </summary>
        string OnDisk(string assetPath)
        {
            if (string.IsNullOrEmpty(assetPath)) return "";
            var full = Path.GetFullPath(assetPath).Replace('\\', '/');
            var path = full.StartsWith(prefix, StringComparison.OrdinalIgnoreCase) ? full.Substring(prefix.Length) : "";
            var top = path.Split('/')[0];
            return top == "Assets" || top == "Packages" || top == "ProjectSettings" ? path : "";
        }
    }
}
