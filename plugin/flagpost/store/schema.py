"""The catalog's tables. A released migration never changes: add another."""

from sqlite_utils import Database, Migrations

migrations = Migrations("flagpost")

_FORMAT_1 = """
create table state (key text primary key, value not null) without rowid;

create table packs (id integer primary key, size integer not null);
create table objects (
    digest blob primary key,
    pack integer not null,
    start integer not null,
    length integer not null,
    damaged integer not null default 0
) without rowid;

-- The scanner's cache. Losing it costs only time.
create table folders (path blob primary key, known blob not null);

create table snapshots (
    position integer primary key autoincrement,
    id text not null unique,
    kind text not null,
    manifest blob not null,
    created real not null,
    label text not null,
    turn text,
    predecessor text,
    pinned integer not null default 0,
    git blob,
    folder text,  -- the root's inode, to notice another folder under the same name
    late integer not null default 0
);

create table conversations (
    id text primary key,
    title text not null default '',
    created real not null,
    updated real not null,  -- by the user's last message or restore
    written real not null,  -- by anything
    forked_from text,
    terminal text,  -- the agent whose hooks feed it, and that agent's own id for it
    session text,
    baseline text,  -- the snapshot, and Git's state, as the conversation last knew them
    git blob
);

-- A checkpoint or result that names no snapshot has expired.
create table messages (
    position integer primary key autoincrement,
    id text not null unique,
    conversation text not null references conversations on delete cascade,
    kind text not null,
    text text not null,
    created real not null,
    checkpoint text,
    result text,
    outcome text,
    reply blob not null default x'5b5d',
    mentions blob not null default x'5b5d',
    added integer not null default 0,
    modified integer not null default 0,
    deleted integer not null default 0,
    moment integer not null,  -- the position of the project's newest snapshot when it was added
    archived_by text
);
create index messages_in_order on messages (conversation, position);
create index running_turns on messages (outcome) where outcome = 'running';

create virtual table search using fts5 (text, reply, paths, tokenize = trigram);
create trigger search_follows_deletion after delete on messages
begin delete from search where rowid = old.position; end;

create table changes (
    message text not null references messages (id) on delete cascade,
    path blob not null,
    kind text not null,
    folder integer not null,
    primary key (message, path)
) without rowid;

-- A restore shares its id with its marker. Its steps are kept while it can be undone.
create table restores (
    id text primary key references messages (id) on delete cascade,
    conversation text not null,
    target text,
    mode text not null,
    safety text,
    messages integer not null,
    state text not null,
    steps blob
);
create index restores_by_conversation on restores (conversation, state);

create table journal (
    id text primary key,
    conversation text,
    safety text not null,
    source text not null,
    steps blob not null,
    committed integer not null default 0
);

create table leases (
    message text primary key references messages (id) on delete cascade,
    assistant text not null,
    pid integer
);

create table sessions (
    assistant text not null,
    seen blob not null,  -- a digest of the prompts that it has seen
    id text not null,
    is_fork integer not null,
    unique (assistant, seen),
    unique (assistant, id)
);

-- What a conversation's assistant has yet to be told.
create table briefings (
    conversation text not null references conversations on delete cascade,
    text text not null
);

create table reloads (
    editor text not null,
    path blob not null,
    conflict integer not null default 0,
    primary key (editor, path)
) without rowid;

-- What open editors said that they cannot do, so that the user hears of each thing once.
create table told (editor text not null, note text not null, primary key (editor, note));

create trigger archive_is_read_only
before update of id, position, conversation, kind, text, created, checkpoint, result, outcome,
    reply, mentions, added, modified, deleted, moment on messages
when old.archived_by is not null
begin select raise(abort, 'archived messages are read-only'); end;

create trigger archive_opens_only_by_undo
before update of archived_by on messages
when old.archived_by is not null and not (
    new.archived_by is null
    and exists (select 1 from restores where id = old.archived_by and state = 'undone'))
begin select raise(abort, 'archived messages are read-only'); end;

create trigger archive_goes_only_with_its_conversation
before delete on messages
when old.archived_by is not null
    and exists (select 1 from conversations where id = old.conversation)
begin select raise(abort, 'archived messages are read-only'); end;

create trigger archive_cannot_be_restored
before insert on restores
when (select archived_by from messages where id = new.target) is not null
begin select raise(abort, 'archived messages are read-only'); end;
"""


@migrations()
def format_1(db: Database) -> None:
    """Create the tables of the store's first format."""
    # `executescript` looks for a statement's end at every character, which is slow, and this runs
    # whenever a project is opened, for the empty store in memory that it starts with.
    for statement in _FORMAT_1.split(";\n"):
        db.execute(statement)


@migrations()
def format_2(db: Database) -> None:
    """Keep out the versions that do not know split objects. No table or stored object changes."""


NAMES = [format_1.__name__, format_2.__name__]
