pragma application_id = 1380471374;
pragma user_version = 1;
pragma journal_mode = wal;
BEGIN TRANSACTION;
CREATE TABLE bodies (trial integer primary key, body text not null);
INSERT INTO "bodies" VALUES(1,'{"run":"iteration-1/with_skill","case":"eval-1","labels":{"country":["FR"]},"messages":[{"role":"user","content":"Help me with my refund."},{"role":"assistant","content":"Your refund, with skill: thirty days.\n"}],"files":{"letter.txt":"Dear shop,\n"},"reference":"The rule, and no advice.","grades":[{"judge":"grader","value":"pass","reason":"Looked for the rule."},{"judge":"grader","value":"pass","reason":"Looked for advice."}]}');
INSERT INTO "bodies" VALUES(2,'{"run":"iteration-1/without_skill","case":"eval-1","labels":{"country":["FR"]},"messages":[{"role":"user","content":"Help me with my refund."},{"role":"assistant","content":"Your refund, without skill: thirty days.\n"}],"files":{"letter.txt":"Dear shop,\n"},"reference":"The rule, and no advice.","grades":[{"judge":"grader","value":"fail","reason":"Looked for the rule."},{"judge":"grader","value":"pass","reason":"Looked for advice."}]}');
INSERT INTO "bodies" VALUES(3,'{"run":"iteration-1/with_skill","case":"eval-2","labels":{"country":["FR"]},"messages":[{"role":"user","content":"Help me with my delivery."},{"role":"assistant","content":"Your delivery, with skill: thirty days.\n"}],"reference":"The rule, and no advice.","grades":[{"judge":"grader","value":"pass","reason":"Looked for the rule."},{"judge":"grader","value":"fail","reason":"Looked for advice."}]}');
INSERT INTO "bodies" VALUES(4,'{"run":"iteration-1/without_skill","case":"eval-2","labels":{"country":["FR"]},"messages":[{"role":"user","content":"Help me with my delivery."},{"role":"assistant","content":"Your delivery, without skill: thirty days.\n"}],"reference":"The rule, and no advice.","grades":[{"judge":"grader","value":"fail","reason":"Looked for the rule."},{"judge":"grader","value":"fail","reason":"Looked for advice."}]}');
INSERT INTO "bodies" VALUES(5,'{"run":"iteration-1/with_skill","case":"eval-3","labels":{"country":["FR"]},"messages":[{"role":"user","content":"Help me with my warranty."},{"role":"assistant","content":"Your warranty, with skill: thirty days.\n"}],"reference":"The rule, and no advice.","grades":[{"judge":"grader","value":"fail","reason":"Looked for the rule."},{"judge":"grader","value":"pass","reason":"Looked for advice."}]}');
INSERT INTO "bodies" VALUES(6,'{"run":"iteration-1/without_skill","case":"eval-3","labels":{"country":["FR"]},"messages":[{"role":"user","content":"Help me with my warranty."},{"role":"assistant","content":"Your warranty, without skill: thirty days.\n"}],"reference":"The rule, and no advice.","grades":[{"judge":"grader","value":"fail","reason":"Looked for the rule."},{"judge":"grader","value":"pass","reason":"Looked for advice."}]}');
INSERT INTO "bodies" VALUES(7,'{"run":"iteration-1/with_skill","case":"eval-4","labels":{"country":["FR"]},"messages":[{"role":"user","content":"Help me with my address."},{"role":"assistant","content":"Your address, with skill: thirty days.\n"}],"reference":"The rule, and no advice.","grades":[{"judge":"grader","value":"pass","reason":"Looked for the rule."},{"judge":"grader","value":"fail","reason":"Looked for advice."}]}');
INSERT INTO "bodies" VALUES(8,'{"run":"iteration-1/without_skill","case":"eval-4","labels":{"country":["FR"]},"messages":[{"role":"user","content":"Help me with my address."},{"role":"assistant","content":"Your address, without skill: thirty days.\n"}],"reference":"The rule, and no advice.","grades":[{"judge":"grader","value":"fail","reason":"Looked for the rule."},{"judge":"grader","value":"fail","reason":"Looked for advice."}]}');
CREATE TABLE derived (run integer not null, kind text not null, part text not null, data blob not null);
INSERT INTO "derived" VALUES(1,'index','rest',X'7B22636865636B73223A5B7B226E616D65223A224E616D6573207468652072756C652E222C227175657374696F6E223A224E616D6573207468652072756C652E222C227363616C65223A6E756C6C2C2261626F7574223A22222C2267756964616E6365223A22227D2C7B226E616D65223A224769766573206E6F206164766963652E222C227175657374696F6E223A224769766573206E6F206164766963652E222C227363616C65223A6E756C6C2C2261626F7574223A22222C2267756964616E6365223A22227D5D2C2263656C6C73223A5B5B2D312C5B5D2C5B5D2C6E756C6C2C66616C73655D2C5B312C5B5B312C22677261646572222C66616C73652C2270617373222C6E756C6C2C66616C73652C66616C73655D5D2C5B5D2C6E756C6C2C66616C73655D2C5B302C5B5B302C22677261646572222C66616C73652C2270617373222C6E756C6C2C66616C73652C66616C73655D5D2C5B5D2C6E756C6C2C66616C73655D2C5B312C5B5B312C22677261646572222C66616C73652C226661696C222C6E756C6C2C66616C73652C66616C73655D5D2C5B5D2C6E756C6C2C66616C73655D2C5B302C5B5B302C22677261646572222C66616C73652C226661696C222C6E756C6C2C66616C73652C66616C73655D5D2C5B5D2C6E756C6C2C66616C73655D5D2C226C6162656C73657473223A5B7B22636F756E747279223A5B224652225D7D5D2C226361736573223A5B226576616C2D31222C226576616C2D32222C226576616C2D33222C226576616C2D34225D2C2267617073223A5B5D2C22726F6C6C757073223A5B5D2C22636F70696564223A5B5D2C2273696C656E74223A5B5D2C22636F756E7473223A7B22747269616C73223A342C2263726173686564223A307D2C22646967657374223A2264656434326136383163306663353433663434653732383838333636306535616637323339633336643463626333626263396161333538653862616261633964222C227368617065223A2236613032616134333266613434346262643663343836623465623431326639326662393565323063323265666362346435636237613863656138333135333830227D');
INSERT INTO "derived" VALUES(1,'index','cell',X'426C010200030200010400030200');
INSERT INTO "derived" VALUES(1,'index','labelset',X'426C000000000000000000000000');
INSERT INTO "derived" VALUES(1,'index','repeat',X'496C010000000100000000000000010000000100000000000000010000000100000000000000010000000100000000000000');
INSERT INTO "derived" VALUES(1,'index','ends',X'496C0200000005000000080000000B000000');
INSERT INTO "derived" VALUES(1,'index','repeats',X'496C01000000010000000100000001000000');
INSERT INTO "derived" VALUES(2,'index','rest',X'7B22636865636B73223A5B7B226E616D65223A224E616D6573207468652072756C652E222C227175657374696F6E223A224E616D6573207468652072756C652E222C227363616C65223A6E756C6C2C2261626F7574223A22222C2267756964616E6365223A22227D2C7B226E616D65223A224769766573206E6F206164766963652E222C227175657374696F6E223A224769766573206E6F206164766963652E222C227363616C65223A6E756C6C2C2261626F7574223A22222C2267756964616E6365223A22227D5D2C2263656C6C73223A5B5B2D312C5B5D2C5B5D2C6E756C6C2C66616C73655D2C5B312C5B5B312C22677261646572222C66616C73652C2270617373222C6E756C6C2C66616C73652C66616C73655D5D2C5B5D2C6E756C6C2C66616C73655D2C5B302C5B5B302C22677261646572222C66616C73652C226661696C222C6E756C6C2C66616C73652C66616C73655D5D2C5B5D2C6E756C6C2C66616C73655D2C5B312C5B5B312C22677261646572222C66616C73652C226661696C222C6E756C6C2C66616C73652C66616C73655D5D2C5B5D2C6E756C6C2C66616C73655D5D2C226C6162656C73657473223A5B7B22636F756E747279223A5B224652225D7D5D2C226361736573223A5B226576616C2D31222C226576616C2D32222C226576616C2D33222C226576616C2D34225D2C2267617073223A5B5D2C22726F6C6C757073223A5B5D2C22636F70696564223A5B5D2C2273696C656E74223A5B5D2C22636F756E7473223A7B22747269616C73223A342C2263726173686564223A307D2C22646967657374223A2237323633353963633164303032396638356633663334616131393339303666626436623836313339383063366237623131376336383337396430613930336265222C227368617065223A2236613032616134333266613434346262643663343836623465623431326639326662393565323063323265666362346435636237613863656138333135333830227D');
INSERT INTO "derived" VALUES(2,'index','cell',X'426C010200030200010200030200');
INSERT INTO "derived" VALUES(2,'index','labelset',X'426C000000000000000000000000');
INSERT INTO "derived" VALUES(2,'index','repeat',X'496C010000000100000000000000010000000100000000000000010000000100000000000000010000000100000000000000');
INSERT INTO "derived" VALUES(2,'index','ends',X'496C0200000005000000080000000B000000');
INSERT INTO "derived" VALUES(2,'index','repeats',X'496C01000000010000000100000001000000');
INSERT INTO "derived" VALUES(2,'order 9cd45937b970189f0dbfeb46deace207','rank',X'496C030000000200000000000000050000000100000000000000070000000400000000000000000000000600000000000000');
INSERT INTO "derived" VALUES(2,'order 9cd45937b970189f0dbfeb46deace207','0',X'FF0F');
INSERT INTO "derived" VALUES(2,'order 9cd45937b970189f0dbfeb46deace207','1',X'370B');
INSERT INTO "derived" VALUES(2,'order 9cd45937b970189f0dbfeb46deace207','2',X'BC0B');
INSERT INTO "derived" VALUES(2,'order 9cd45937b970189f0dbfeb46deace207','3',X'A60F');
INSERT INTO "derived" VALUES(1,'order 9cd45937b970189f0dbfeb46deace207','rank',X'496C030000000200000000000000050000000100000000000000070000000400000000000000000000000600000000000000');
INSERT INTO "derived" VALUES(1,'order 9cd45937b970189f0dbfeb46deace207','0',X'FF0F');
INSERT INTO "derived" VALUES(1,'order 9cd45937b970189f0dbfeb46deace207','1',X'370B');
INSERT INTO "derived" VALUES(1,'order 9cd45937b970189f0dbfeb46deace207','2',X'BC0B');
INSERT INTO "derived" VALUES(1,'order 9cd45937b970189f0dbfeb46deace207','3',X'A60F');
CREATE TABLE judgements (
            run integer not null, slot integer not null, trial integer not null, item blob not null,
            primary key (run, slot)
        ) without rowid;
INSERT INTO "judgements" VALUES(1,0,1,X'14ECF28602394DF859D8CA4F93D263F5');
INSERT INTO "judgements" VALUES(1,1,1,X'CC2DC273D46D9DE323CBC32845D1EAF6');
INSERT INTO "judgements" VALUES(1,3,3,X'74CDB7A51EF88B85D6160C9C3B2B7795');
INSERT INTO "judgements" VALUES(1,4,3,X'0A144395C5B00EB2E6AD27593C0452CD');
INSERT INTO "judgements" VALUES(1,6,5,X'D80AF2555A74BFC618B0F687D3EEEF31');
INSERT INTO "judgements" VALUES(1,7,5,X'A9600BA05B282FAE9F488D5C516FBD7E');
INSERT INTO "judgements" VALUES(1,9,7,X'AFCFBD977A8208E0C9D432CF603B1356');
INSERT INTO "judgements" VALUES(1,10,7,X'507AA854C0B288E931E09CADB2C6170A');
INSERT INTO "judgements" VALUES(2,0,2,X'825FEA1B7D85BB31B375B7F291A63402');
INSERT INTO "judgements" VALUES(2,1,2,X'D64A654928ECE06CF1CC2BFDA042B825');
INSERT INTO "judgements" VALUES(2,3,4,X'244B45D6157608F17E7823F46AE53E4D');
INSERT INTO "judgements" VALUES(2,4,4,X'86EDAB2A65BD311A762E9955BF233211');
INSERT INTO "judgements" VALUES(2,6,6,X'62F50F6C76C2804B874BA0BE463DED12');
INSERT INTO "judgements" VALUES(2,7,6,X'7399C24A9012D73F3EF9136A28BB1738');
INSERT INTO "judgements" VALUES(2,9,8,X'4B53FAAAB2E58102FB1A66A340913999');
INSERT INTO "judgements" VALUES(2,10,8,X'7213D512CBFAFC1674BB2B4F1214A83C');
CREATE TABLE runs (
            id integer primary key autoincrement, name text unique, place integer,
            run text, origin text, checks text, salt text
        );
INSERT INTO "runs" VALUES(1,'iteration-1/with_skill',1,'{"name":"iteration-1/with_skill","named":false,"date":"","subject":{},"role":"scored","description":"","repeats":null,"checks":[],"cases":[],"figures":[{"name":"summary.passed of eval-1","measure":"passes","value":"2","check":"","case":"eval-1","repeat":1},{"name":"summary.total of eval-1","measure":"judgements","value":"2","check":"","case":"eval-1","repeat":1},{"name":"summary.passed of eval-2","measure":"passes","value":"1","check":"","case":"eval-2","repeat":1},{"name":"summary.total of eval-2","measure":"judgements","value":"2","check":"","case":"eval-2","repeat":1},{"name":"summary.passed of eval-3","measure":"passes","value":"1","check":"","case":"eval-3","repeat":1},{"name":"summary.total of eval-3","measure":"judgements","value":"2","check":"","case":"eval-3","repeat":1},{"name":"summary.passed of eval-4","measure":"passes","value":"1","check":"","case":"eval-4","repeat":1},{"name":"summary.total of eval-4","measure":"judgements","value":"2","check":"","case":"eval-4","repeat":1}],"notes":[],"source_id":"","claims":[],"policy":null}','{"path":"{source}/workspace/iteration-1","key":"iteration-1/with_skill","format":"Agent Skills workspace","digest":"c72ad6d53d5e756d4229f69f2b11f9a772bea757a4c1864e550d35319cc42e5a","mapping":{},"copies":[],"runs":2,"additions":0}','["{\"name\":\"Names the rule.\",\"question\":\"Names the rule.\"}", "{\"name\":\"Gives no advice.\",\"question\":\"Gives no advice.\"}"]','9cd45937b970189f0dbfeb46deace207');
INSERT INTO "runs" VALUES(2,'iteration-1/without_skill',2,'{"name":"iteration-1/without_skill","named":false,"date":"","subject":{},"role":"scored","description":"","repeats":null,"checks":[],"cases":[],"figures":[{"name":"summary.passed of eval-1","measure":"passes","value":"1","check":"","case":"eval-1","repeat":1},{"name":"summary.total of eval-1","measure":"judgements","value":"2","check":"","case":"eval-1","repeat":1},{"name":"summary.passed of eval-2","measure":"passes","value":"0","check":"","case":"eval-2","repeat":1},{"name":"summary.total of eval-2","measure":"judgements","value":"2","check":"","case":"eval-2","repeat":1},{"name":"summary.passed of eval-3","measure":"passes","value":"1","check":"","case":"eval-3","repeat":1},{"name":"summary.total of eval-3","measure":"judgements","value":"2","check":"","case":"eval-3","repeat":1},{"name":"summary.passed of eval-4","measure":"passes","value":"0","check":"","case":"eval-4","repeat":1},{"name":"summary.total of eval-4","measure":"judgements","value":"2","check":"","case":"eval-4","repeat":1}],"notes":[],"source_id":"","claims":[],"policy":null}','{"path":"{source}/workspace/iteration-1","key":"iteration-1/without_skill","format":"Agent Skills workspace","digest":"c72ad6d53d5e756d4229f69f2b11f9a772bea757a4c1864e550d35319cc42e5a","mapping":{},"copies":[],"runs":2,"additions":0}','["{\"name\":\"Names the rule.\",\"question\":\"Names the rule.\"}", "{\"name\":\"Gives no advice.\",\"question\":\"Gives no advice.\"}"]','3ca4a1544560980ee08f95bd5beb8fd3');
CREATE TABLE trials (
            id integer primary key, run integer not null, "case" text not null, repeat integer not null,
            evidence text not null, head text not null
        );
INSERT INTO "trials" VALUES(1,1,'eval-1',1,'dbba8113fc3f687e61434a65f3f657cb','[{"country":["FR"]},"",true,[[0,"grader",false,"pass",null,false,false],[1,"grader",false,"pass",null,false,false]],{},null,[]]');
INSERT INTO "trials" VALUES(2,2,'eval-1',1,'62cdbfe917a8cfd7f95c87c114516181','[{"country":["FR"]},"",true,[[0,"grader",false,"fail",null,false,false],[1,"grader",false,"pass",null,false,false]],{},null,[]]');
INSERT INTO "trials" VALUES(3,1,'eval-2',1,'bb3e8aeea09a0a6a98e821d8c153ca03','[{"country":["FR"]},"",true,[[0,"grader",false,"pass",null,false,false],[1,"grader",false,"fail",null,false,false]],{},null,[]]');
INSERT INTO "trials" VALUES(4,2,'eval-2',1,'a91bdc7d36af7f32bfc0d3f6e9ca959c','[{"country":["FR"]},"",true,[[0,"grader",false,"fail",null,false,false],[1,"grader",false,"fail",null,false,false]],{},null,[]]');
INSERT INTO "trials" VALUES(5,1,'eval-3',1,'432ef72fb570fd2b24f747a27c4e60a6','[{"country":["FR"]},"",true,[[0,"grader",false,"fail",null,false,false],[1,"grader",false,"pass",null,false,false]],{},null,[]]');
INSERT INTO "trials" VALUES(6,2,'eval-3',1,'54d83de6232d4e5c1e5e995378f769ed','[{"country":["FR"]},"",true,[[0,"grader",false,"fail",null,false,false],[1,"grader",false,"pass",null,false,false]],{},null,[]]');
INSERT INTO "trials" VALUES(7,1,'eval-4',1,'b7924d698ed7ab49883e0f01255927ad','[{"country":["FR"]},"",true,[[0,"grader",false,"pass",null,false,false],[1,"grader",false,"fail",null,false,false]],{},null,[]]');
INSERT INTO "trials" VALUES(8,2,'eval-4',1,'a9818f5971148fa77db3b235f4800f0d','[{"country":["FR"]},"",true,[[0,"grader",false,"fail",null,false,false],[1,"grader",false,"fail",null,false,false]],{},null,[]]');
CREATE UNIQUE INDEX trials_by_case on trials (run, "case", repeat);
CREATE INDEX judgements_by_item on judgements (run, item);
CREATE INDEX derived_by_run on derived (run, kind)
        ;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('runs',2);
COMMIT;
