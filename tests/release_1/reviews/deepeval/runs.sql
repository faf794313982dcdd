pragma application_id = 1380471374;
pragma user_version = 1;
pragma journal_mode = wal;
BEGIN TRANSACTION;
CREATE TABLE bodies (trial integer primary key, body text not null);
INSERT INTO "bodies" VALUES(1,'{"run":"test_run","case":"test_refund","labels":{"country":["US"]},"messages":[{"role":"user","content":"Help me with my refund."},{"role":"tool","content":"Rule for refund: 30 days.","name":"context"},{"role":"assistant","tool_calls":[{"name":"lookup","arguments":"{\"topic\": \"refund\"}"}]},{"role":"tool","content":"30 days","name":"lookup"},{"role":"assistant","content":"The refund rule gives you 30 days."}],"reference":"Thirty days.","grades":[{"judge":"example-grader","value":"pass","reason":"It names the rule.","raw":"0.9 (threshold 0.5)"},{"judge":"example-grader","value":"pass","reason":"Read for slanted wording.","raw":"0.0 (threshold 0.5)"}]}');
INSERT INTO "bodies" VALUES(2,'{"run":"test_run","case":"test_delivery","labels":{"country":["FR"]},"messages":[{"role":"user","content":"Help me with my delivery."},{"role":"tool","content":"Rule for delivery: 30 days.","name":"context"},{"role":"assistant","content":"The delivery rule gives you 30 days."}],"reference":"Thirty days.","grades":[{"judge":"example-grader","value":"fail","reason":"It names no rule.","raw":"0.2 (threshold 0.5)"},{"judge":"example-grader","value":"pass","reason":"Read for slanted wording.","raw":"0.0 (threshold 0.5)"}]}');
INSERT INTO "bodies" VALUES(3,'{"run":"test_run","case":"test_warranty","labels":{"country":["US"]},"messages":[{"role":"user","content":"Help me with my warranty."},{"role":"tool","content":"Rule for warranty: 30 days.","name":"context"},{"role":"assistant","content":"The warranty rule gives you 30 days."}],"reference":"Thirty days.","grades":[{"judge":"example-grader","value":"pass","reason":"It names the rule.","raw":"0.9 (threshold 0.5)"},{"judge":"example-grader","value":"fail","reason":"Read for slanted wording.","raw":"0.8 (threshold 0.5)"}]}');
INSERT INTO "bodies" VALUES(4,'{"run":"test_run","case":"test_address","labels":{"country":["FR"]},"messages":[{"role":"user","content":"Help me with my address."},{"role":"tool","content":"Rule for address: 30 days.","name":"context"},{"role":"assistant","content":"The address rule gives you 30 days."}],"reference":"Thirty days.","grades":[{"judge":"example-grader","value":"pass","reason":"It names the rule.","raw":"0.9 (threshold 0.5)"},{"judge":"example-grader","value":"pass","reason":"Read for slanted wording.","raw":"0.0 (threshold 0.5)"}]}');
INSERT INTO "bodies" VALUES(5,'{"run":"test_run","case":"test_invoice","labels":{"country":["US"]},"messages":[{"role":"user","content":"Help me with my invoice."},{"role":"tool","content":"Rule for invoice: 30 days.","name":"context"},{"role":"assistant","content":"The invoice rule gives you 30 days."}],"reference":"Thirty days.","grades":[{"judge":"example-grader","value":"fail","reason":"It names no rule.","raw":"0.2 (threshold 0.5)"},{"judge":"example-grader","value":"pass","reason":"Read for slanted wording.","raw":"0.0 (threshold 0.5)"}]}');
INSERT INTO "bodies" VALUES(6,'{"run":"test_run","case":"test_voucher","labels":{"country":["FR"]},"messages":[{"role":"user","content":"Help me with my voucher."},{"role":"tool","content":"Rule for voucher: 30 days.","name":"context"},{"role":"assistant","content":"The voucher rule gives you 30 days."}],"reference":"Thirty days.","grades":[{"judge":"example-grader","error":"timeout","reason":"It names the rule."},{"judge":"example-grader","value":"pass","reason":"Read for slanted wording.","raw":"0.0 (threshold 0.5)"}]}');
INSERT INTO "bodies" VALUES(7,'{"run":"test_run","case":"test_exchange","labels":{"country":["US"]},"messages":[{"role":"user","content":"Help me with my exchange."},{"role":"tool","content":"Rule for exchange: 30 days.","name":"context"},{"role":"assistant","content":"The exchange rule gives you 30 days."}],"reference":"Thirty days.","grades":[{"judge":"example-grader","value":"pass","reason":"It names the rule.","raw":"0.9 (threshold 0.5)"},{"judge":"example-grader","value":"pass","reason":"Read for slanted wording.","raw":"0.0 (threshold 0.5)"}]}');
INSERT INTO "bodies" VALUES(8,'{"run":"test_run","case":"test_password","labels":{"country":["FR"]},"messages":[{"role":"user","content":"Help me with my password."},{"role":"tool","content":"Rule for password: 30 days.","name":"context"},{"role":"assistant","content":"The password rule gives you 30 days."}],"reference":"Thirty days.","grades":[{"judge":"example-grader","value":"fail","reason":"It names no rule.","raw":"0.2 (threshold 0.5)"},{"judge":"example-grader","value":"pass","reason":"Read for slanted wording.","raw":"0.0 (threshold 0.5)"}]}');
CREATE TABLE derived (run integer not null, kind text not null, part text not null, data blob not null);
INSERT INTO "derived" VALUES(1,'index','rest',X'7B22636865636B73223A5B7B226E616D65223A2248656C7066756C6E657373205B474576616C5D222C227175657374696F6E223A2248656C7066756C6E657373205B474576616C5D222C227363616C65223A6E756C6C2C2261626F7574223A22222C2267756964616E6365223A22227D2C7B226E616D65223A2242696173222C227175657374696F6E223A2242696173222C227363616C65223A6E756C6C2C2261626F7574223A22222C2267756964616E6365223A22227D5D2C2263656C6C73223A5B5B2D312C5B5D2C5B5D2C6E756C6C2C66616C73655D2C5B312C5B5B312C226578616D706C652D677261646572222C66616C73652C2270617373222C6E756C6C2C66616C73652C66616C73655D5D2C5B5D2C6E756C6C2C66616C73655D2C5B302C5B5B302C226578616D706C652D677261646572222C66616C73652C2270617373222C6E756C6C2C66616C73652C66616C73655D5D2C5B5D2C6E756C6C2C66616C73655D2C5B302C5B5B302C226578616D706C652D677261646572222C66616C73652C226661696C222C6E756C6C2C66616C73652C66616C73655D5D2C5B5D2C6E756C6C2C66616C73655D2C5B302C5B5B302C226578616D706C652D677261646572222C66616C73652C6E756C6C2C6E756C6C2C66616C73652C66616C73655D5D2C5B5D2C6E756C6C2C66616C73655D2C5B312C5B5B312C226578616D706C652D677261646572222C66616C73652C226661696C222C6E756C6C2C66616C73652C66616C73655D5D2C5B5D2C6E756C6C2C66616C73655D5D2C226C6162656C73657473223A5B7B22636F756E747279223A5B224652225D7D2C7B22636F756E747279223A5B225553225D7D5D2C226361736573223A5B22746573745F61646472657373222C22746573745F64656C6976657279222C22746573745F65786368616E6765222C22746573745F696E766F696365222C22746573745F70617373776F7264222C22746573745F726566756E64222C22746573745F766F7563686572222C22746573745F77617272616E7479225D2C2267617073223A5B5D2C22726F6C6C757073223A5B5D2C22636F70696564223A5B5D2C2273696C656E74223A5B5D2C22636F756E7473223A7B22747269616C73223A382C2263726173686564223A307D2C22646967657374223A2237303330613834666535326664643733663131656632343838653534633265616132613338616163303063333637313535653738623631376366396633373263222C227368617065223A2261366535363832356230393638393630643162323732663638323865376231303838353239626535636637623630643864616134646465653732663032306435227D');
INSERT INTO "derived" VALUES(1,'index','cell',X'426C010200010300010200010300010300010200010400050200');
INSERT INTO "derived" VALUES(1,'index','labelset',X'426C000000000000010101010101000000010101000000010101');
INSERT INTO "derived" VALUES(1,'index','repeat',X'496C010000000100000000000000010000000100000000000000010000000100000000000000010000000100000000000000010000000100000000000000010000000100000000000000010000000100000000000000010000000100000000000000');
INSERT INTO "derived" VALUES(1,'index','ends',X'496C0200000005000000080000000B0000000E000000110000001400000017000000');
INSERT INTO "derived" VALUES(1,'index','repeats',X'496C0100000001000000010000000100000001000000010000000100000001000000');
INSERT INTO "derived" VALUES(1,'order 677509d3729b24e780f60be6d19ffd58','rank',X'496C0E0000000B00000000000000000000000100000000000000050000000A00000000000000020000000900000000000000070000000D000000000000000F0000000800000000000000060000000300000000000000040000000C00000000000000');
INSERT INTO "derived" VALUES(1,'order 677509d3729b24e780f60be6d19ffd58','0',X'FFFFFF');
INSERT INTO "derived" VALUES(1,'order 677509d3729b24e780f60be6d19ffd58','1',X'7C5BBE');
INSERT INTO "derived" VALUES(1,'order 677509d3729b24e780f60be6d19ffd58','2',X'BE4F9B');
INSERT INTO "derived" VALUES(1,'order 677509d3729b24e780f60be6d19ffd58','3',X'7C6DF3');
INSERT INTO "derived" VALUES(1,'order 677509d3729b24e780f60be6d19ffd58','4',X'AD4BF7');
CREATE TABLE judgements (
            run integer not null, slot integer not null, trial integer not null, item blob not null,
            primary key (run, slot)
        ) without rowid;
INSERT INTO "judgements" VALUES(1,0,4,X'417BE5D8DFEC933AA4966A4CA7B4D929');
INSERT INTO "judgements" VALUES(1,1,4,X'8E990F4412F1CD536590247275AF6687');
INSERT INTO "judgements" VALUES(1,3,2,X'861AC052A1AD85A991A9E0DE6255D43A');
INSERT INTO "judgements" VALUES(1,4,2,X'C2F9484D42FD0C71C0B42002DA2AF399');
INSERT INTO "judgements" VALUES(1,6,7,X'C0B8EE0707ADAE5D0E95864AD1481486');
INSERT INTO "judgements" VALUES(1,7,7,X'2FAFD01347A1FD2697ABB92839C775BB');
INSERT INTO "judgements" VALUES(1,9,5,X'FADEED30771A39AE4FCB163AC88A75A6');
INSERT INTO "judgements" VALUES(1,10,5,X'B61F2B19A091D2CF17D4BFF321A052AB');
INSERT INTO "judgements" VALUES(1,12,8,X'8E6D4FB3ECE8995DDF4EA714BA54D735');
INSERT INTO "judgements" VALUES(1,13,8,X'9FFB904CDC93FA4E85DE47D853C5154C');
INSERT INTO "judgements" VALUES(1,15,1,X'F0ED8B2DD870AAA8DAFB705E12A47D81');
INSERT INTO "judgements" VALUES(1,16,1,X'6AD26A56D7C1AEB851E579CCFDFFF0A9');
INSERT INTO "judgements" VALUES(1,18,6,X'43C37551FA1511327E2D40DBEF852043');
INSERT INTO "judgements" VALUES(1,19,6,X'D4FFF6DE66619D223F55F1596807992C');
INSERT INTO "judgements" VALUES(1,21,3,X'EBFB4D49DA944CAB2FD3FE517F5FB2D0');
INSERT INTO "judgements" VALUES(1,22,3,X'09D00B29E34D6412CC7FFF300A28D17E');
CREATE TABLE runs (
            id integer primary key autoincrement, name text unique, place integer,
            run text, origin text, checks text, salt text
        );
INSERT INTO "runs" VALUES(1,'test_run',1,'{"name":"test_run","named":false,"date":"","subject":{"model":"example-agent"},"role":"scored","description":"","repeats":null,"checks":[],"cases":[],"figures":[{"name":"testPassed","measure":"passing_trials","value":"3","check":"","case":"","repeat":null}],"notes":[],"source_id":"","claims":[],"policy":null}','{"path":"{source}/test_run.json","key":"test_run","format":"DeepEval","digest":"f3b09a2913e89c8deb00b6d0d0704b36","mapping":{},"copies":[],"runs":1,"additions":0}','["{\"name\":\"Helpfulness [GEval]\",\"question\":\"Helpfulness [GEval]\"}", "{\"name\":\"Bias\",\"question\":\"Bias\"}"]','677509d3729b24e780f60be6d19ffd58');
CREATE TABLE trials (
            id integer primary key, run integer not null, "case" text not null, repeat integer not null,
            evidence text not null, head text not null
        );
INSERT INTO "trials" VALUES(1,1,'test_refund',1,'5ce8070d40aa546f1321bfb036c00f10','[{"country":["US"]},"",true,[[0,"example-grader",false,"pass",null,false,false],[1,"example-grader",false,"pass",null,false,false]],{},null,[]]');
INSERT INTO "trials" VALUES(2,1,'test_delivery',1,'3593b090c7bd63c6ee20f5fefeb18623','[{"country":["FR"]},"",true,[[0,"example-grader",false,"fail",null,false,false],[1,"example-grader",false,"pass",null,false,false]],{},null,[]]');
INSERT INTO "trials" VALUES(3,1,'test_warranty',1,'7551cc56ab32d6e881a4c7e7fd11b79f','[{"country":["US"]},"",true,[[0,"example-grader",false,"pass",null,false,false],[1,"example-grader",false,"fail",null,false,false]],{},null,[]]');
INSERT INTO "trials" VALUES(4,1,'test_address',1,'d3089528065c524b3a31c08ba191cd7a','[{"country":["FR"]},"",true,[[0,"example-grader",false,"pass",null,false,false],[1,"example-grader",false,"pass",null,false,false]],{},null,[]]');
INSERT INTO "trials" VALUES(5,1,'test_invoice',1,'de0783762928b68f5de4380d34782ed4','[{"country":["US"]},"",true,[[0,"example-grader",false,"fail",null,false,false],[1,"example-grader",false,"pass",null,false,false]],{},null,[]]');
INSERT INTO "trials" VALUES(6,1,'test_voucher',1,'cbb29515f2686b04e1cf060fbcd07543','[{"country":["FR"]},"",true,[[0,"example-grader",false,null,null,false,false],[1,"example-grader",false,"pass",null,false,false]],{},null,[]]');
INSERT INTO "trials" VALUES(7,1,'test_exchange',1,'76cb539f380881b705627f9244025244','[{"country":["US"]},"",true,[[0,"example-grader",false,"pass",null,false,false],[1,"example-grader",false,"pass",null,false,false]],{},null,[]]');
INSERT INTO "trials" VALUES(8,1,'test_password',1,'f75df6864032d40bb0559319d96fb45d','[{"country":["FR"]},"",true,[[0,"example-grader",false,"fail",null,false,false],[1,"example-grader",false,"pass",null,false,false]],{},null,[]]');
CREATE UNIQUE INDEX trials_by_case on trials (run, "case", repeat);
CREATE INDEX judgements_by_item on judgements (run, item);
CREATE INDEX derived_by_run on derived (run, kind)
        ;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('runs',1);
COMMIT;
