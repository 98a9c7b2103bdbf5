-- Made on first use. Every write is one call of `apply`, so no lock ever waits for a client.
SELECT pg_advisory_xact_lock(hashtext('swarmhooks'));

DO $create$ BEGIN
IF EXISTS (SELECT FROM pg_tables WHERE schemaname = 'swarmhooks' AND tablename = 'version') THEN RETURN; END IF;
IF NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = 'swarmhooks') THEN CREATE SCHEMA swarmhooks; END IF;

CREATE TABLE swarmhooks.version (version integer NOT NULL);
INSERT INTO swarmhooks.version VALUES (1);

-- `id` is new when a team is made again, which tells each clone to start over.
CREATE TABLE swarmhooks.teams (
    name text PRIMARY KEY, id uuid NOT NULL DEFAULT gen_random_uuid(),
    latest bigint NOT NULL DEFAULT 0, swept float8 NOT NULL DEFAULT 0);

-- A `slot` is the digest of a key, which may be too long for an index. `number` orders a team's changes.
CREATE TABLE swarmhooks.claims (
    team uuid, slot bytea, number bigint NOT NULL, sender text NOT NULL,
    task text NOT NULL, state text NOT NULL, holder text NOT NULL, worktree text NOT NULL, branch text NOT NULL,
    previous text NOT NULL, at float8 NOT NULL, expires float8 NOT NULL, reopened boolean NOT NULL,
    PRIMARY KEY (team, slot));
CREATE INDEX ON swarmhooks.claims (team, number);
CREATE INDEX ON swarmhooks.claims USING hash (holder) WHERE state = 'held';

-- Agents too, with an empty `kind`. `stamp` orders the changes of one sender.
CREATE TABLE swarmhooks.posts (
    team uuid, kind text, slot bytea, number bigint NOT NULL, sender text NOT NULL, stamp bigint NOT NULL,
    key text NOT NULL, body text NOT NULL, at float8 NOT NULL, lasting boolean NOT NULL,
    PRIMARY KEY (team, kind, slot));
CREATE INDEX ON swarmhooks.posts (team, number);

-- A change to the claims is sent again when its answer was lost, and must not happen again.
CREATE TABLE swarmhooks.answers (team uuid, id text, at float8 NOT NULL, answer jsonb, PRIMARY KEY (team, id));

CREATE FUNCTION swarmhooks.slot(key text) RETURNS bytea LANGUAGE sql STABLE
    AS $$ SELECT sha256(convert_to(key, 'UTF8')) $$;

-- Changes at most two rows, which take `n` and `n + 1`.
CREATE FUNCTION swarmhooks.decide(t uuid, who text, c jsonb, n bigint, clock float8, made float8)
RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    verb text := c->>'do';
    me text := c->>'holder';
    wanted text;
    was swarmhooks.claims;
    put swarmhooks.claims;
BEGIN
    FOR wanted IN SELECT jsonb_array_elements_text(c->'tasks') LOOP
        SELECT * INTO was FROM swarmhooks.claims WHERE team = t AND slot = swarmhooks.slot(wanted);
        IF NOT FOUND THEN
            was := (t, swarmhooks.slot(wanted), 0, who, wanted, 'none', '', '', '', '', 0, 0, false);
        END IF;
        put := was;
        put.number := n + 1; put.sender := who; put.at := clock;
        IF verb = 'claim' THEN
            CONTINUE WHEN was.state = 'done' OR (was.state = 'held' AND clock < was.expires
                AND was.holder <> me AND NOT c->'over' ? was.holder);
            put.state := 'held'; put.expires := made + (c->>'lease')::float8;
            EXIT WHEN put.expires < clock;
            UPDATE swarmhooks.claims SET state = 'released', at = clock, number = n, sender = who
                WHERE team = t AND state = 'held' AND holder = me AND slot <> was.slot;
        ELSIF verb = 'complete' THEN
            IF was.state = 'done' THEN RETURN to_jsonb(was.holder = me); END IF;
            EXIT WHEN (c->>'held')::boolean AND NOT (was.state = 'held' AND was.holder = me);
            put.state := 'done'; put.expires := clock; put.reopened := false;
        ELSIF verb = 'release' THEN
            EXIT WHEN was.state <> 'held' OR was.holder <> coalesce(me, was.holder);
            put.state := 'released';
        ELSE
            -- A reopening that waited must not undo what another has finished since.
            EXIT WHEN was.state = 'held' OR (was.sender <> who AND was.at > made);
            put.state := 'released'; put.reopened := true;
        END IF;
        IF verb IN ('claim', 'complete') THEN
            IF was.holder <> me THEN put.previous := was.holder; END IF;
            put.holder := me; put.worktree := c->>'worktree'; put.branch := c->>'branch';
        END IF;
        DELETE FROM swarmhooks.claims WHERE team = t AND slot = put.slot;
        INSERT INTO swarmhooks.claims VALUES (put.*);
        RETURN CASE verb WHEN 'claim' THEN jsonb_build_array(put.task, put.state, put.holder, put.worktree,
            put.branch, put.previous, put.at, put.expires, put.reopened) ELSE 'true' END;
    END LOOP;
    RETURN NULL;
END $$;

-- Gives the answer to the last change. Each has an `age`, so that no client's clock is believed.
CREATE FUNCTION swarmhooks.apply(known integer, called text, who text, changes jsonb, kept float8)
RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    t swarmhooks.teams;
    c jsonb;
    result jsonb;
    n bigint;
    clock float8;
    made float8;
BEGIN
    IF (SELECT version FROM swarmhooks.version) > known THEN RAISE SQLSTATE 'SW001'; END IF;
    IF current_setting('synchronous_commit') = 'off' THEN SET LOCAL synchronous_commit = on; END IF;
    INSERT INTO swarmhooks.teams (name) VALUES (called) ON CONFLICT DO NOTHING;
    -- One writer a team at a time. So its changes also become visible in the order of their numbers.
    SELECT * INTO t FROM swarmhooks.teams WHERE name = called FOR UPDATE;
    clock := extract(epoch FROM clock_timestamp());
    -- From the clock, so that numbers still grow after a backup is restored.
    n := greatest(t.latest, (clock * 1e6)::bigint);
    FOR c IN SELECT jsonb_array_elements(changes) LOOP
        n := n + 2;
        made := clock - (c->>'age')::float8;
        result := NULL;
        IF c->>'do' IN ('post', 'report') THEN
            INSERT INTO swarmhooks.posts AS p VALUES (t.id, c->>'kind', swarmhooks.slot(c->>'key'), n, who,
                (c->>'stamp')::bigint, c->>'key', c->>'body', made, (c->>'lasting')::boolean)
            ON CONFLICT (team, kind, slot) DO UPDATE
                SET number = n, sender = who, stamp = excluded.stamp, body = excluded.body, at = made,
                    lasting = excluded.lasting
                WHERE CASE WHEN p.sender = who THEN p.stamp < excluded.stamp ELSE p.at <= made END;
            IF FOUND AND c->>'do' = 'report' THEN
                UPDATE swarmhooks.claims SET number = n + 1, expires = made + (c->>'lease')::float8,
                    worktree = c->>'worktree', branch = c->>'branch',
                    state = CASE WHEN (c->>'ended')::boolean THEN 'released' ELSE state END,
                    at = CASE WHEN (c->>'ended')::boolean THEN clock ELSE at END
                WHERE team = t.id AND state = 'held' AND holder = c->>'key';
            END IF;
        ELSE
            SELECT answer INTO result FROM swarmhooks.answers WHERE team = t.id AND id = c->>'id';
            IF NOT FOUND THEN
                result := swarmhooks.decide(t.id, who, c, n, clock, made);
                INSERT INTO swarmhooks.answers VALUES (t.id, c->>'id', clock, result);
            END IF;
        END IF;
    END LOOP;
    IF t.swept < clock - 86400 THEN
        t.swept := clock;
        DELETE FROM swarmhooks.posts WHERE team = t.id AND NOT lasting AND at < clock - kept;
        DELETE FROM swarmhooks.answers WHERE team = t.id AND at < clock - kept;
    END IF;
    UPDATE swarmhooks.teams SET latest = n + 1, swept = t.swept WHERE name = called;
    RETURN result;
END $$;
END $create$;
