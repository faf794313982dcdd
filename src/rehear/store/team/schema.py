"""The tables of a team's database, in the schema `rehear`. They need PostgreSQL 13 or later.

Whoever may use the schema can read all of it and add to it, and nothing else. So one grant makes a reviewer:
`grant usage on schema rehear to ROLE`. Nobody is granted the columns `role` and `added`, so the server fills them.
"""

MIGRATIONS = [
    """
    create schema if not exists rehear;
    create table rehear.team (id uuid not null default gen_random_uuid(), format integer not null);
    insert into rehear.team (format) values (0);

    -- `xid` tells a reader what is new to it. A sequence number could not, as a later one may commit first.
    create table rehear.entries (
        id text primary key, kind text not null, content text not null, format integer not null,
        role text not null default session_user, added timestamptz not null default now(),
        xid xid8 not null default pg_current_xact_id()
    );
    create index on rehear.entries (xid);

    -- A run's versions form one chain: no two can replace the same one.
    create table rehear.runs (
        digest text primary key, name text not null, replaces text not null, content text not null,
        description text not null, parts integer not null, format integer not null,
        role text not null default session_user, added timestamptz not null default clock_timestamp(),
        unique (name, replaces)
    );
    create table rehear.run_parts (digest text, number integer, data bytea not null, primary key (digest, number));
    alter table rehear.run_parts alter data set storage external;

    create unlogged table rehear.leases (key text primary key, holder text not null, until timestamptz not null);

    -- Gives up the holder's leases but those to `keep`, takes up to `more` of those `wanted`, and returns everyone's.
    create function rehear.lease(me text, keep text[], wanted text[], more integer, seconds integer)
    returns table (key text, holder text) language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
    #variable_conflict use_column
    declare ends timestamptz = clock_timestamp() + least(seconds, 60) * interval '1 second';
    begin
        lock table rehear.leases in exclusive mode;
        delete from rehear.leases where holder = me or until < clock_timestamp();
        insert into rehear.leases select unnest(keep), me, ends on conflict do nothing;
        insert into rehear.leases
            select one, me, ends from unnest(wanted) with ordinality as asked (one, place)
            where one not in (select key from rehear.leases) order by place limit more
            on conflict do nothing;
        return query select key, holder from rehear.leases;
    end $$;

    -- The owner could drop these. They guard against a slip, and against a grant that is too wide.
    create function rehear.refuse() returns trigger language plpgsql as $$
    begin raise insufficient_privilege using message = 'rehear only ever adds to this table'; end $$;
    create trigger keep before update or delete or truncate on rehear.entries execute function rehear.refuse();
    create trigger keep before update or delete or truncate on rehear.runs execute function rehear.refuse();

    grant select on rehear.team, rehear.entries, rehear.runs, rehear.run_parts to public;
    grant insert (id, kind, content, format) on rehear.entries to public;
    grant insert (digest, name, replaces, content, description, parts, format) on rehear.runs to public;
    grant insert on rehear.run_parts to public;
    grant execute on function rehear.lease to public;
    """
]
"""Scripts of SQL, never edited once released. The format is how many have been applied."""
