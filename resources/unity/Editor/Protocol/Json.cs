using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Text;
using System.Text.RegularExpressions;

namespace Flagpost
{
    /// <summary>Unity's class library has no JSON, and JsonUtility would tie this half to Unity.</summary>
    sealed class Json
    {
        const int MaxDepth = 32;
        static readonly Regex Scalar = new Regex(@"\G(true|false|null|-?[0-9][0-9.eE+-]*)");

        readonly string text;
        int at;

        Json(string text) { this.text = text; }

        /// <summary>Numbers read as null, since Flagpost sends none that matter.</summary>
        public static Dictionary<string, object> Read(string text)
        {
            var json = new Json(text);
            var fields = json.Value(0) as Dictionary<string, object>;
            if (fields == null || text.Substring(json.at).Trim() != "") throw Malformed();
            return fields;
        }

        public static string Text(Dictionary<string, object> fields, string key)
        {
            object value;
            return fields.TryGetValue(key, out value) ? value as string : null;
        }

        public static bool IsTrue(Dictionary<string, object> fields, string key)
        {
            object value;
            return fields.TryGetValue(key, out value) && true.Equals(value);
        }

        public static List<string> Texts(Dictionary<string, object> fields, string key)
        {
            object value;
            if (!fields.TryGetValue(key, out value)) return new List<string>();
            var items = value as List<object>;
            if (items == null || !items.All(item => item is string))
                throw new FormatException(key + " is not a list of strings");
            return items.Cast<string>().ToList();
        }

        public static string Write(object value)
        {
            if (value is bool) return (bool)value ? "true" : "false";
            if (value is int) return ((int)value).ToString(CultureInfo.InvariantCulture);
            if (value is string)
                return "\"" + Regex.Replace((string)value, @"[^ !#-\[\]-~]", Escape) + "\"";
            var fields = value as Dictionary<string, object>;
            if (fields != null)
                return "{" + string.Join(",", fields.Select(f => Write(f.Key) + ":" + Write(f.Value))) + "}";
            return "[" + string.Join(",", ((IEnumerable<string>)value).Select(item => Write(item))) + "]";
        }

        static string Escape(Match match) => "\\u" + ((int)match.Value[0]).ToString("x4");

        static FormatException Malformed() => new FormatException("that is not a JSON object");

        object Value(int depth)
        {
            if (depth > MaxDepth) throw Malformed();
            if (Take('"')) return RestOfString();
            if (Take('['))
            {
                var items = new List<object>();
                if (Take(']')) return items;
                do items.Add(Value(depth + 1)); while (Take(','));
                Expect(']');
                return items;
            }
            if (Take('{'))
            {
                var fields = new Dictionary<string, object>();
                if (Take('}')) return fields;
                do
                {
                    Expect('"');
                    var key = RestOfString();
                    Expect(':');
                    fields[key] = Value(depth + 1);
                } while (Take(','));
                Expect('}');
                return fields;
            }
            var scalar = Scalar.Match(text, at);
            if (!scalar.Success) throw Malformed();
            at += scalar.Length;
            bool truth;
            return bool.TryParse(scalar.Value, out truth) ? (object)truth : null;
        }

        string RestOfString()
        {
            var result = new StringBuilder();
            for (var c = Next(); c != '"'; c = Next()) result.Append(c == '\\' ? Escaped() : c);
            return result.ToString();
        }

        char Escaped()
        {
            var c = Next();
            if (c == 'u') return (char)Convert.ToUInt16(new string(new[] { Next(), Next(), Next(), Next() }), 16);
            var index = "\"\\/bfnrt".IndexOf(c);
            if (index < 0) throw Malformed();
            return "\"\\/\b\f\n\r\t"[index];
        }

        char Next()
        {
            if (at == text.Length) throw Malformed();
            return text[at++];
        }

        bool Take(char wanted)
        {
            while (at < text.Length && char.IsWhiteSpace(text[at])) at++;
            if (at == text.Length || text[at] != wanted) return false;
            at++;
            return true;
        }

        void Expect(char wanted)
        {
            if (!Take(wanted)) throw Malformed();
        }
    }
}
