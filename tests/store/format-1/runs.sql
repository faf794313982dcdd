pragma application_id = 1380471374;
pragma user_version = 1;
pragma journal_mode = wal;
BEGIN TRANSACTION;
CREATE TABLE bodies (trial integer primary key, body text not null);
INSERT INTO "bodies" VALUES(1,'{"run":"r","case":"a","messages":[{"role":"user","content":"Question a"},{"role":"assistant","content":"Answer a 1 of r"}],"grades":[{"value":"fail"}]}');
INSERT INTO "bodies" VALUES(2,'{"run":"r","case":"b","messages":[{"role":"user","content":"Question b"},{"role":"assistant","content":"Answer b 1 of r"}],"grades":[{"value":"fail"}]}');
INSERT INTO "bodies" VALUES(3,'{"run":"r","case":"c","messages":[{"role":"user","content":"Question c"},{"role":"assistant","content":"Answer c 1 of r"}],"grades":[{"value":"4"}]}');
INSERT INTO "bodies" VALUES(4,'{"run":"r","case":"d","messages":[{"role":"user","content":"Question d"},{"role":"assistant","content":"Answer d 1 of r"}],"grades":[{"value":"fail"}]}');
CREATE TABLE derived (run integer not null, kind text not null, part text not null, data blob not null);
INSERT INTO "derived" VALUES(1,'index','rest',X'7B22636865636B73223A5B7B226E616D65223A226B30222C227175657374696F6E223A226B30222C227363616C65223A6E756C6C2C2261626F7574223A22222C2267756964616E6365223A22227D2C7B226E616D65223A2264222C227175657374696F6E223A2264222C227363616C65223A7B22626F756E6473223A5B2231222C2235225D2C22617373756D6564223A6E756C6C2C22706173735F6174223A6E756C6C2C226C6F7765725F69735F626574746572223A6E756C6C2C226C6162656C73223A5B5D2C2270617373696E67223A5B5D7D2C2261626F7574223A22222C2267756964616E6365223A22227D5D2C2263656C6C73223A5B5B2D312C5B5D2C5B5D2C6E756C6C2C66616C73655D2C5B302C5B5B302C226A75646765222C66616C73652C226661696C222C6E756C6C2C66616C73652C66616C73655D5D2C5B5D2C6E756C6C2C66616C73655D2C5B312C5B5B312C226A75646765222C66616C73652C2234222C6E756C6C2C66616C73652C66616C73655D5D2C5B5D2C6E756C6C2C66616C73655D5D2C226C6162656C73657473223A5B7B7D5D2C226361736573223A5B2261222C2262222C2263222C2264225D2C2267617073223A5B5D2C22726F6C6C757073223A5B5D2C22636F70696564223A5B5D2C2273696C656E74223A5B5D2C22636F756E7473223A7B22747269616C73223A342C2263726173686564223A307D2C22646967657374223A2261613036333532623136623866326135383734656362343939626433643037313633316639336531663666336333373731376230356630343263363632336361222C227368617065223A2232326566363965363764396364393431326630343431656237643761653262343764313339373162393964393562393361323233393336313332646666333063227D');
INSERT INTO "derived" VALUES(1,'index','cell',X'426C0100010002000100');
INSERT INTO "derived" VALUES(1,'index','labelset',X'426C0000000000000000');
INSERT INTO "derived" VALUES(1,'index','repeat',X'496C0100000000000000010000000000000001000000000000000100000000000000');
INSERT INTO "derived" VALUES(1,'index','ends',X'496C01000000030000000500000007000000');
INSERT INTO "derived" VALUES(1,'index','repeats',X'496C01000000010000000100000001000000');
INSERT INTO "derived" VALUES(1,'order one','rank',X'496C0000000000000000010000000000000003000000000000000200000000000000');
INSERT INTO "derived" VALUES(1,'order one','0',X'FF');
INSERT INTO "derived" VALUES(1,'order one','1',X'AF');
INSERT INTO "derived" VALUES(1,'order one','2',X'EB');
CREATE TABLE judgements (
            run integer not null, slot integer not null, trial integer not null, item blob not null,
            primary key (run, slot)
        ) without rowid;
INSERT INTO "judgements" VALUES(1,0,1,X'113A6ED95A7941A971C7D0E4FD36F49F');
INSERT INTO "judgements" VALUES(1,2,2,X'7066FB013DC4C63F90E077109EF4C2F4');
INSERT INTO "judgements" VALUES(1,4,3,X'D73E26D538915D95C9CF1AC6F2F6B8DB');
INSERT INTO "judgements" VALUES(1,6,4,X'4FA06C702FAE8D47B1F7C734BFC0107E');
CREATE TABLE runs (
            id integer primary key autoincrement, name text unique, place integer,
            run text, origin text, checks text, salt text
        );
INSERT INTO "runs" VALUES(1,'r',1,'{"name":"r","named":true,"date":"","subject":{},"role":"scored","description":"","repeats":null,"checks":[],"cases":[],"figures":[],"notes":[],"source_id":"","claims":[],"policy":null}','{"path":"r.jsonl","key":"r","format":"run file","digest":"75af671b53e08a3da70105e56acb710b8d24ae22be54a62207525de9438b1ecb","mapping":{},"copies":[],"runs":1,"additions":0}','["{\"name\":\"k0\",\"question\":\"k0\"}", "{\"name\":\"d\",\"question\":\"d\",\"scale\":{\"bounds\":[\"1\",\"5\"]}}"]','d33cabea3caf9942a955c492a6b01ffb');
CREATE TABLE trials (
            id integer primary key, run integer not null, "case" text not null, repeat integer not null,
            evidence text not null, head text not null
        );
INSERT INTO "trials" VALUES(1,1,'a',1,'4d3833bece4c2793e1001f0d6201a78c','[{},"",true,[[0,"judge",false,"fail",null,false,false]],{},null,[]]');
INSERT INTO "trials" VALUES(2,1,'b',1,'f7d3f1d06af389b2f7fb0fc7c0de61a4','[{},"",true,[[0,"judge",false,"fail",null,false,false]],{},null,[]]');
INSERT INTO "trials" VALUES(3,1,'c',1,'7db70125399ce8a9ff054081a229f2e6','[{},"",true,[[1,"judge",false,"4",null,false,false]],{},null,[]]');
INSERT INTO "trials" VALUES(4,1,'d',1,'0c697b909c6a7d1637e8eee0ad0f8282','[{},"",true,[[0,"judge",false,"fail",null,false,false]],{},null,[]]');
CREATE UNIQUE INDEX trials_by_case on trials (run, "case", repeat);
CREATE INDEX judgements_by_item on judgements (run, item);
CREATE INDEX derived_by_run on derived (run, kind)
        ;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('runs',1);
COMMIT;
