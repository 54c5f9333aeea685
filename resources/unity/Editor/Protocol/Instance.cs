using System.Linq;

namespace Flagpost
{
    /// <summary>Tells the user's editor from the copies that Unity starts on the same files.</summary>
    static class Instance
    {
        static readonly string[] CloneArguments = { "--virtual-project-clone", "-readonly" };

        /// <summary>Multiplayer Play Mode's clones live under Library/VP, and cannot write assets.</summary>
        public static bool IsClone(string[] arguments, string root) =>
            arguments.Intersect(CloneArguments).Any() || root.Replace('\\', '/').Contains("/Library/VP/");
    }
}
