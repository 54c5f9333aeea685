// Not run in Unity: its calls are checked only against Unity's reference.
using System;
using System.IO;
using UnityEditor;
using UnityEditor.SceneManagement;
using UnityEngine;

namespace Flagpost
{
    /// <summary>Ties the server to the editor's life. Unity runs this again after each domain reload.</summary>
    static class AddOn
    {
        static string Root => Path.GetFullPath(Path.Combine(Application.dataPath, ".."));

        static DataFolder Data => new DataFolder(Application.platform == RuntimePlatform.OSXEditor);

        [InitializeOnLoadMethod]
        static void Start()
        {
            if (Application.isBatchMode || AssetDatabase.IsAssetImportWorkerProcess()) return;
            if (Instance.IsClone(Environment.GetCommandLineArgs(), Root)) return;
            // 2 is a secondary process, such as the standalone Profiler. Its name varies by version.
            if ((int)UnityEditor.MPE.ProcessService.level == 2) return;
            var documents = new Documents(Root);
            var server = new Server(documents, "Unity " + Application.unityVersion, Root, Data);
            EditorApplication.update += () =>
            {
                if (EditorApplication.isUpdating) return;
                documents.Tick();
                server.Pump(DateTime.UtcNow);
            };
            Undo.postprocessModifications += documents.Watch;
            EditorSceneManager.sceneOpened += (scene, mode) => documents.Opened(scene);
            EditorApplication.quitting += server.Close;
            AssemblyReloadEvents.beforeAssemblyReload += () =>
            {
                // Once the package is removed, no next domain would take over the announcement.
                if (File.Exists(Path.Combine(Root, "Packages/dev.flagpost.editor/package.json"))) server.Pause();
                else server.Close();
            };
        }

        [MenuItem("Tools/Open Flagpost")]
        static void Open()
        {
            try
            {
                Data.OpenFlagpost(Root);
            }
            catch (Exception error)
            {
                var advice = "\n\nRun \"flagpost setup unity\" in the project's folder.";
                EditorUtility.DisplayDialog("Flagpost could not be opened", error.Message + advice, "OK");
            }
        }
    }
}
