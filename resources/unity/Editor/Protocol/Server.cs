using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using System.Runtime.InteropServices;
using System.Security.Cryptography;
using System.Text;
using System.Threading;

namespace Flagpost
{
    /// <summary>
    /// Listens for one domain's lifetime. Background threads read and write, and Pump runs the calls.
    /// </summary>
    sealed class Server
    {
        const int MaxLine = 64 << 20, SocketMilliseconds = 10000, PauseMilliseconds = 2000;
        const int WakeMilliseconds = 100;

        sealed class Call
        {
            public Socket Socket;
            public Dictionary<string, object> Fields, Answer;
            public readonly ManualResetEventSlim Done = new ManualResetEventSlim();
        }

        readonly TcpListener listener = new TcpListener(IPAddress.Loopback, 0);
        readonly ConcurrentQueue<Call> calls = new ConcurrentQueue<Call>();
        readonly IEditor editor;
        readonly Session session;
        readonly string file, token;
        int connections;
        volatile bool paused;
        volatile bool workLeft = true; // the last domain may have left some

        [DllImport("kernel32")]
        static extern bool SetHandleInformation(IntPtr handle, uint mask, uint flags);

        public Server(IEditor editor, string name, string root, DataFolder data)
        {
            this.editor = editor;
            session = new Session(editor);
            if (editor["token"] == "")
            {
                var secret = new byte[16];
                using (var random = RandomNumberGenerator.Create()) random.GetBytes(secret);
                editor["id"] = Guid.NewGuid().ToString();
                editor["token"] = Convert.ToBase64String(secret);
            }
            token = editor["token"];
            listener.Start();
            // A child that inherited the socket would keep the port open after a domain reload.
            if (DataFolder.OnWindows) SetHandleInformation(listener.Server.Handle, 1, 0);
            file = data.Announce(editor["id"], new Dictionary<string, object>
            {
                ["protocol"] = 1,
                ["name"] = name,
                ["engine"] = "Unity",
                ["root"] = root,
                ["port"] = ((IPEndPoint)listener.LocalEndpoint).Port,
                ["token"] = token,
                ["pid"] = Process.GetCurrentProcess().Id,
            });
            InBackground(Accept);
            InBackground(KeepAwake);
        }

        public void Pump(DateTime now)
        {
            Call call;
            if (calls.TryDequeue(out call)) Run(call, now);
            else session.Tick(now);
            workLeft = session.WorkLeft;
        }

        /// <summary>
        /// Before a domain reload. Answers go out first, and the announcement stays, so that Flagpost
        /// waits for the next domain's.
        /// </summary>
        public void Pause()
        {
            paused = true;
            listener.Stop();
            var waited = Stopwatch.StartNew();
            while (Volatile.Read(ref connections) > 0 && waited.ElapsedMilliseconds < PauseMilliseconds)
            {
                Call call;
                if (calls.TryDequeue(out call)) Run(call, DateTime.UtcNow);
                else Thread.Sleep(1);
            }
        }

        public void Close()
        {
            Pause();
            session.EndHold();
            File.Delete(file);
        }

        void Run(Call call, DateTime now)
        {
            try
            {
                // A late save would write over files that no safety snapshot holds.
                if (call.Socket.Poll(0, SelectMode.SelectRead) && call.Socket.Available == 0)
                    throw new IOException("the caller stopped waiting");
                var op = Json.Text(call.Fields, "op");
                if (paused && op != "unsaved" && op != "hold")
                    throw new IOException("it is reloading its scripts; try again in a moment");
                call.Answer = session.Answer(call.Fields, now);
            }
            catch (Exception error)
            {
                call.Answer = Failure(error);
            }
            call.Done.Set();
        }

        /// <summary>With no focus Unity ticks seldom or never, and only another thread can wake it.</summary>
        void KeepAwake()
        {
            while (!paused)
            {
                if (workLeft || !calls.IsEmpty) editor.Wake();
                Thread.Sleep(WakeMilliseconds);
            }
        }

        void Accept()
        {
            while (!paused)
            {
                try
                {
                    var socket = listener.AcceptSocket();
                    Interlocked.Increment(ref connections);
                    InBackground(() => Serve(socket));
                }
                catch (Exception error) when (error is SocketException || error is InvalidOperationException)
                {
                    Thread.Sleep(10); // the listener was stopped, or a caller left early
                }
            }
        }

        void Serve(Socket socket)
        {
            try
            {
                socket.ReceiveTimeout = socket.SendTimeout = SocketMilliseconds;
                socket.Send(Encoding.UTF8.GetBytes(Json.Write(AnswerTo(socket)) + "\n"));
            }
            catch (SocketException)
            {
                // The caller has gone, so there is no one to tell.
            }
            finally
            {
                socket.Close();
                Interlocked.Decrement(ref connections);
            }
        }

        Dictionary<string, object> AnswerTo(Socket socket)
        {
            try
            {
                var call = new Call { Socket = socket, Fields = Json.Read(ReadLine(socket)) };
                if (!IsToken(Json.Text(call.Fields, "token") ?? "")) throw new FormatException("wrong token");
                calls.Enqueue(call);
                editor.Wake();
                call.Done.Wait();
                return call.Answer;
            }
            catch (Exception error)
            {
                return Failure(error);
            }
        }

        /// <summary>Takes the same time wherever the two differ.</summary>
        bool IsToken(string given) =>
            given.Length == token.Length && given.Zip(token, (a, b) => a ^ b).Sum() == 0;

        static string ReadLine(Socket socket)
        {
            var line = new MemoryStream();
            var piece = new byte[1 << 16];
            while (line.Length < MaxLine)
            {
                var size = socket.Receive(piece);
                var end = Array.IndexOf(piece, (byte)'\n', 0, size);
                line.Write(piece, 0, end < 0 ? size : end);
                if (size == 0 || end >= 0) return Encoding.UTF8.GetString(line.ToArray());
            }
            throw new FormatException("the call is too long");
        }

        static Dictionary<string, object> Failure(Exception error) =>
            new Dictionary<string, object> { ["ok"] = false, ["error"] = error.Message };

        static void InBackground(ThreadStart work) =>
            new Thread(work) { IsBackground = true, Name = "Flagpost" }.Start();
    }
}
