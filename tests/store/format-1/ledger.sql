pragma application_id = 1380469831;
pragma user_version = 1;
pragma journal_mode = delete;
BEGIN TRANSACTION;
CREATE TABLE entries (
            seq integer primary key, id text not null unique, kind text not null, content text not null
        );
INSERT INTO "entries" VALUES(1,'2e29221f8fa3f2d58bdf5c8d1a8f1044','policy','{"name":"p.yaml","policy":{"gates":[{"at_least":"0.5","measure":"pass_share"}]},"text":"gates: [{measure: pass_share, at_least: 0.5}]\n","time":"2026-12-25T11:59:47.763121+00:00"}');
INSERT INTO "entries" VALUES(2,'bc277f59121335421674a97cbe8beba8','draw','{"population":"b851a4e2b1f6e080210b1fa5677f4031","run":"r","salt":"one","seed_by_hand":true,"time":"2026-12-25T11:59:47.786804+00:00"}');
INSERT INTO "entries" VALUES(3,'d13ce3253292a71aab06bd2e794333d0','decision','{"action":"answer","item":"113a6ed95a7941a971c7d0e4fd36f49f","place":{"case":"a","check":"k0","repeat":1,"run":"r"},"reason":"Fine.","reviewer":"first","time":"2026-12-25T11:59:47.789953+00:00","value":"pass"}');
INSERT INTO "entries" VALUES(4,'da77367e292294970c098f2ed3a5f940','decision','{"action":"answer","item":"7066fb013dc4c63f90e077109ef4c2f4","place":{"case":"b","check":"k0","repeat":1,"run":"r"},"reviewer":"first","time":"2026-12-25T11:59:47.795948+00:00","value":"fail"}');
INSERT INTO "entries" VALUES(5,'30515f6219e49f2882768ccf22659fcc','decision','{"action":"unsure","item":"4fa06c702fae8d47b1f7c734bfc0107e","place":{"case":"d","check":"k0","repeat":1,"run":"r"},"reviewer":"first","time":"2026-12-25T11:59:47.798137+00:00"}');
INSERT INTO "entries" VALUES(6,'dcebc4b10ef8871fc0841054216d3b72','decision','{"action":"answer","item":"d73e26d538915d95c9cf1ac6f2f6b8db","place":{"case":"c","check":"d","repeat":1,"run":"r"},"reviewer":"second","time":"2026-12-25T11:59:47.800286+00:00","value":"2"}');
INSERT INTO "entries" VALUES(7,'a256c81df1b17f820808674aa678ac1b','decision','{"action":"retract","item":"d73e26d538915d95c9cf1ac6f2f6b8db","place":{"case":"c","check":"d","repeat":1,"run":"r"},"replaces":["dcebc4b10ef8871fc0841054216d3b72"],"reviewer":"second","time":"2026-12-25T11:59:47.806033+00:00"}');
CREATE TABLE leases (holder text primary key, item text not null, until real not null);
CREATE TRIGGER entries_keep before delete on entries begin select raise(abort, 'append-only'); end;
CREATE TRIGGER entries_stay before update on entries begin select raise(abort, 'append-only'); end;
COMMIT;
