pragma application_id = 1380471374;
pragma user_version = 1;
pragma journal_mode = wal;
BEGIN TRANSACTION;
CREATE TABLE bodies (trial integer primary key, body text not null);
INSERT INTO "bodies" VALUES(1,'{"run":"scores","case":"t1","labels":{"country":["US"]},"messages":[{"role":"user","content":"Où en est mon dossier refund ?"},{"role":"assistant","content":"Réponse : 30 € pour refund."}],"grades":[{"value":"5","reason":"Read for tone."},{"value":"fail"}]}');
INSERT INTO "bodies" VALUES(2,'{"run":"scores","case":"t2","labels":{"country":["FR"]},"messages":[{"role":"user","content":"Où en est mon dossier delivery ?"},{"role":"assistant","content":"Réponse : 30 € pour delivery."}],"grades":[{"value":"2","reason":"Read for tone."},{"value":"pass"}]}');
INSERT INTO "bodies" VALUES(3,'{"run":"scores","case":"t3","labels":{"country":["US"]},"messages":[{"role":"user","content":"Où en est mon dossier warranty ?"},{"role":"assistant","content":"Réponse : 30 € pour warranty."}],"grades":[{"value":"4","reason":"Read for tone."},{"value":"pass"}]}');
INSERT INTO "bodies" VALUES(4,'{"run":"scores","case":"t4","labels":{"country":["FR"]},"messages":[{"role":"user","content":"Où en est mon dossier address ?"},{"role":"assistant","content":"Réponse : 30 € pour address."}],"grades":[{"value":"1","reason":"Read for tone."},{"value":"fail"}]}');
INSERT INTO "bodies" VALUES(5,'{"run":"scores","case":"t5","labels":{"country":["US"]},"messages":[{"role":"user","content":"Où en est mon dossier invoice ?"},{"role":"assistant","content":"Réponse : 30 € pour invoice."}],"grades":[{"value":"3","reason":"Read for tone."},{"value":"pass"}]}');
INSERT INTO "bodies" VALUES(6,'{"run":"scores","case":"t6","labels":{"country":["FR"]},"messages":[{"role":"user","content":"Où en est mon dossier voucher ?"},{"role":"assistant","content":"Réponse : 30 € pour voucher."}],"grades":[{"value":"5","reason":"Read for tone."},{"value":"pass"}]}');
INSERT INTO "bodies" VALUES(7,'{"run":"scores","case":"t7","labels":{"country":["US"]},"messages":[{"role":"user","content":"Où en est mon dossier exchange ?"},{"role":"assistant","content":"Réponse : 30 € pour exchange."}],"grades":[{"value":"4","reason":"Read for tone."},{"value":"fail"}]}');
INSERT INTO "bodies" VALUES(8,'{"run":"scores","case":"t8","labels":{"country":["FR"]},"messages":[{"role":"user","content":"Où en est mon dossier password ?"},{"role":"assistant","content":"Réponse : 30 € pour password."}],"grades":[{"error":"Read for tone."},{"value":"pass"}]}');
CREATE TABLE derived (run integer not null, kind text not null, part text not null, data blob not null);
INSERT INTO "derived" VALUES(1,'index','rest',X'7B22636865636B73223A5B7B226E616D65223A22746F6E65222C227175657374696F6E223A22746F6E65222C227363616C65223A6E756C6C2C2261626F7574223A22222C2267756964616E6365223A22227D2C7B226E616D65223A226163637572616379222C227175657374696F6E223A226163637572616379222C227363616C65223A6E756C6C2C2261626F7574223A22222C2267756964616E6365223A22227D5D2C2263656C6C73223A5B5B2D312C5B5D2C5B5D2C6E756C6C2C66616C73655D2C5B312C5B5B312C226A75646765222C66616C73652C226661696C222C6E756C6C2C66616C73652C66616C73655D5D2C5B5D2C6E756C6C2C66616C73655D2C5B302C5B5B302C226A75646765222C66616C73652C2235222C6E756C6C2C66616C73652C66616C73655D5D2C5B5D2C6E756C6C2C66616C73655D2C5B312C5B5B312C226A75646765222C66616C73652C2270617373222C6E756C6C2C66616C73652C66616C73655D5D2C5B5D2C6E756C6C2C66616C73655D2C5B302C5B5B302C226A75646765222C66616C73652C2232222C6E756C6C2C66616C73652C66616C73655D5D2C5B5D2C6E756C6C2C66616C73655D2C5B302C5B5B302C226A75646765222C66616C73652C2234222C6E756C6C2C66616C73652C66616C73655D5D2C5B5D2C6E756C6C2C66616C73655D2C5B302C5B5B302C226A75646765222C66616C73652C2231222C6E756C6C2C66616C73652C66616C73655D5D2C5B5D2C6E756C6C2C66616C73655D2C5B302C5B5B302C226A75646765222C66616C73652C2233222C6E756C6C2C66616C73652C66616C73655D5D2C5B5D2C6E756C6C2C66616C73655D2C5B302C5B5B302C226A75646765222C66616C73652C6E756C6C2C6E756C6C2C66616C73652C66616C73655D5D2C5B5D2C6E756C6C2C66616C73655D5D2C226C6162656C73657473223A5B7B22636F756E747279223A5B225553225D7D2C7B22636F756E747279223A5B224652225D7D5D2C226361736573223A5B227431222C227432222C227433222C227434222C227435222C227436222C227437222C227438225D2C2267617073223A5B5D2C22726F6C6C757073223A5B5D2C22636F70696564223A5B5D2C2273696C656E74223A5B5D2C22636F756E7473223A7B22747269616C73223A382C2263726173686564223A307D2C22646967657374223A2234313232373732333335663332336164633262386332393739343235366439643335323834633534633065373130663533393233333066343131613734636366222C227368617065223A2232643638336561343865353663373836393434643831653731653231313137356563336331303162363232656538613738393033376464313362343763346263227D');
INSERT INTO "derived" VALUES(1,'index','cell',X'426C010200030400030500010600030700030200010500030800');
INSERT INTO "derived" VALUES(1,'index','labelset',X'426C000000010101000000010101000000010101000000010101');
INSERT INTO "derived" VALUES(1,'index','repeat',X'496C010000000100000000000000010000000100000000000000010000000100000000000000010000000100000000000000010000000100000000000000010000000100000000000000010000000100000000000000010000000100000000000000');
INSERT INTO "derived" VALUES(1,'index','ends',X'496C0200000005000000080000000B0000000E000000110000001400000017000000');
INSERT INTO "derived" VALUES(1,'index','repeats',X'496C0100000001000000010000000100000001000000010000000100000001000000');
INSERT INTO "derived" VALUES(1,'order e221617167529dccbcffb1fdb53ed9d5','rank',X'496C070000000A000000000000000F0000000E00000000000000050000000C00000000000000030000000800000000000000040000000B00000000000000010000000D00000000000000000000000600000000000000020000000900000000000000');
INSERT INTO "derived" VALUES(1,'order e221617167529dccbcffb1fdb53ed9d5','0',X'FFFFFF');
INSERT INTO "derived" VALUES(1,'order e221617167529dccbcffb1fdb53ed9d5','1',X'65DBBE');
INSERT INTO "derived" VALUES(1,'order e221617167529dccbcffb1fdb53ed9d5','2',X'26EFF6');
INSERT INTO "derived" VALUES(1,'order e221617167529dccbcffb1fdb53ed9d5','3',X'E4DDD7');
INSERT INTO "derived" VALUES(1,'order e221617167529dccbcffb1fdb53ed9d5','4',X'B65DBE');
CREATE TABLE judgements (
            run integer not null, slot integer not null, trial integer not null, item blob not null,
            primary key (run, slot)
        ) without rowid;
INSERT INTO "judgements" VALUES(1,0,1,X'E0ABA3DF92C36D684E600F449415DEA7');
INSERT INTO "judgements" VALUES(1,1,1,X'06AA39229680CA884738B16B7634093D');
INSERT INTO "judgements" VALUES(1,3,2,X'0BF2E2A2DA04989D317605B8C33EB4B0');
INSERT INTO "judgements" VALUES(1,4,2,X'F92AFD7290D53303AA0D3BB17D7078AA');
INSERT INTO "judgements" VALUES(1,6,3,X'5D8F6E8C526FF4BA755E3282842FDB71');
INSERT INTO "judgements" VALUES(1,7,3,X'E82DE57E5E6E956E40870F409184C8FD');
INSERT INTO "judgements" VALUES(1,9,4,X'05CE32434409F8F5CD4DA63B91D20AD3');
INSERT INTO "judgements" VALUES(1,10,4,X'ADD52786C40EC6A31F8ABF5F47584D01');
INSERT INTO "judgements" VALUES(1,12,5,X'EBAF430197D639C269DA901635542ADC');
INSERT INTO "judgements" VALUES(1,13,5,X'A0F475F47EFFAE10BFE9B8D09BE8B9E8');
INSERT INTO "judgements" VALUES(1,15,6,X'8336FB1058DC8B0E09566F8D2651D9A7');
INSERT INTO "judgements" VALUES(1,16,6,X'3E025FD10656A319585725420742CC9B');
INSERT INTO "judgements" VALUES(1,18,7,X'80853E06D910F14EC9F948161A1E9D47');
INSERT INTO "judgements" VALUES(1,19,7,X'9392D29F24772DB46D2B2A1E305A8E2C');
INSERT INTO "judgements" VALUES(1,21,8,X'D3D6507114AD48CE23EE466838A23C21');
INSERT INTO "judgements" VALUES(1,22,8,X'C7060CAFB563C619518EDFF3D79742F2');
CREATE TABLE runs (
            id integer primary key autoincrement, name text unique, place integer,
            run text, origin text, checks text, salt text
        );
INSERT INTO "runs" VALUES(1,'scores',1,'{"name":"scores","named":false,"date":"","subject":{},"role":"scored","description":"","repeats":null,"checks":[],"cases":[],"figures":[],"notes":["Columns: case = id; input = question; output = answer; score = tone_score with tone_reason; verdict = accuracy_verdict; labels = country. Correct any with --map ROLE=COLUMN."],"source_id":"","claims":[],"policy":null}','{"path":"{source}/scores.csv","key":"scores","format":"table (CSV, TSV, JSON, JSON Lines, xlsx)","digest":"9b19f9116b5395f67b7cfa9ae25be871fa64f186d44c2f3ce70c741c60e9b2be","mapping":{},"copies":[],"runs":1,"additions":0}','["{\"name\":\"tone\",\"question\":\"tone\"}", "{\"name\":\"accuracy\",\"question\":\"accuracy\"}"]','e221617167529dccbcffb1fdb53ed9d5');
CREATE TABLE trials (
            id integer primary key, run integer not null, "case" text not null, repeat integer not null,
            evidence text not null, head text not null
        );
INSERT INTO "trials" VALUES(1,1,'t1',1,'5504fcf279ab04959793dfcf19ea7129','[{"country":["US"]},"",true,[[0,"judge",false,"5",null,false,false],[1,"judge",false,"fail",null,false,false]],{},null,[]]');
INSERT INTO "trials" VALUES(2,1,'t2',1,'17e99bb059ece136ca5fbc2d1014ec9f','[{"country":["FR"]},"",true,[[0,"judge",false,"2",null,false,false],[1,"judge",false,"pass",null,false,false]],{},null,[]]');
INSERT INTO "trials" VALUES(3,1,'t3',1,'0de6641543841267cd6896281b30f4c2','[{"country":["US"]},"",true,[[0,"judge",false,"4",null,false,false],[1,"judge",false,"pass",null,false,false]],{},null,[]]');
INSERT INTO "trials" VALUES(4,1,'t4',1,'2021a204d1b14e388285d12ccb758626','[{"country":["FR"]},"",true,[[0,"judge",false,"1",null,false,false],[1,"judge",false,"fail",null,false,false]],{},null,[]]');
INSERT INTO "trials" VALUES(5,1,'t5',1,'b499fcd0b536e5136f1246659ba0e1d6','[{"country":["US"]},"",true,[[0,"judge",false,"3",null,false,false],[1,"judge",false,"pass",null,false,false]],{},null,[]]');
INSERT INTO "trials" VALUES(6,1,'t6',1,'e910cb6a43b2d02abd2c22be58c6b664','[{"country":["FR"]},"",true,[[0,"judge",false,"5",null,false,false],[1,"judge",false,"pass",null,false,false]],{},null,[]]');
INSERT INTO "trials" VALUES(7,1,'t7',1,'c8e328680c8b9f861a5dbb4ff449569a','[{"country":["US"]},"",true,[[0,"judge",false,"4",null,false,false],[1,"judge",false,"fail",null,false,false]],{},null,[]]');
INSERT INTO "trials" VALUES(8,1,'t8',1,'d37d11f7499d82c46e672351303b5d05','[{"country":["FR"]},"",true,[[0,"judge",false,null,null,false,false],[1,"judge",false,"pass",null,false,false]],{},null,[]]');
CREATE UNIQUE INDEX trials_by_case on trials (run, "case", repeat);
CREATE INDEX judgements_by_item on judgements (run, item);
CREATE INDEX derived_by_run on derived (run, kind)
        ;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('runs',1);
COMMIT;
