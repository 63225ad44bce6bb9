/* Tokens run from a source through the stages to an end. Only events that take time lead back, so most nets come to
 * rest, and what is stored is kept small, so that few of them fail unless they are meant to. */
#include "tests/support/grammar.h"

#define ROW(symbol_, weight_, ...) {.symbol = symbol_, .weight = weight_, .texts = __VA_ARGS__}

enum { IN_STATEMENTS = MAY_DRAW | HAS_NOW | HAS_TOKEN };

const Production grammar[] = {
    /* The net. */
    ROW("file", 1, "$model", .shuns = HAS_PARTS),
    ROW("file", 1, "import \"delay.lan\"\n$inner_nets$model", .needs = HAS_PARTS),
    ROW("model", 1,
        "net generated(scale = 1.0, few = 2$formulas$shifts) "
        "{\n$resolution$grid$externs$state$flows$inputs$extras$sources\n$stages$end\n"
        "$extras$watch$watch$watch$stop}\n"),
    ROW("state", 1,
        "token { k: int, id: int, x: real, born: time, b: bool }\n"
        "register r = $digit; register s: int = 1; register made = 0; register y = 0.5; register flag = $truth\n"
        "register mark: time = $digit; register cells: int[4] = $cell_values; register reals: real[3] = [0.5, 1, 2.5]\n"
        "register stamps: time[2] = 1; const two = 2\n$tables$schedules$gates"),
    ROW("cell_values", 1, "0|2|[0, 1, 2, 3]|[3, 1, 0, 1]"),
    ROW("gates", 1, "gate open = $bool\ngate fits = $token_test\ngate both = open $junction fits\n",
        .denies = HAS_GATES),
    ROW("resolution", 30, ""),
    ROW("resolution", 6, "resolution 1e-6\n|resolution 2e-6\n|resolution 1e-12\n"),
    ROW("resolution", 3, "resolution 0.001\n|resolution 0.25\n|resolution 1e-17\n", .needs = MAY_FAIL),
    ROW("grid", 1, "", .shuns = HAS_GRID),
    ROW("grid", 1, "step 0.5\n|step 1\n|step 0.75\n|step 2.25\n", .needs = HAS_GRID),
    ROW("externs", 1, "", .shuns = MAY_CALL),
    ROW("externs", 1, "extern distance(real, real): real; extern is_odd(int): bool; extern half_of(time): time\n",
        .needs = MAY_CALL),
    ROW("flows", 1, "", .shuns = HAS_FLOWS),
    ROW("flows", 1,
        "register level = 1.0 flow $inflow - level / 2\nregister speed = 0.0 flow $inflow - level - speed\n$spill",
        .needs = HAS_FLOWS),
    ROW("inflow", 1,
        "1|count($queue)|count($activity)|sin($real)|r % 3|cos(now)|speed|cells[1]|(if open then 2 else 0)"),
    ROW("spill", 1,
        "|watch tank = level\n|transition spill { when level > 2; do { level = 0; observe spilt = speed } }\n"),
    ROW("inputs", 1, "", .shuns = HAS_INPUTS),
    ROW("inputs", 1,
        "input in; input aside\ntransition admit { from in; to q0$priority; do { born = now } }\n"
        "$aside_taker\n",
        .needs = HAS_INPUTS),
    ROW("aside_taker", 1,
        "activity $new { from aside; to $later; servers 1$delay }|transition $new { from aside, q0; to $next; match "
        "k$priority }|"
        "transition $new { from aside where $where; to q0$priority }"),
    ROW("sources", 4, "activity source { to q0; servers $servers$priority; delay $gap; finish { $birth } }"),
    ROW("sources", 1,
        "activity source { to q0; servers 1; delay $gap$pause; start { $birth } }\n"
        "transition $new { to $copies q0; $timing$priority; do { $birth } }"),
    ROW("birth", 1, "made += 1; born = now; id = $identity; k = $kind; x = $share; b = $coin"),
    ROW("identity", 1, "made|made|-made|made % 5|div(made, 3)|uniform_int(0, 30)"),
    ROW("kind", 1, "made * 7 % 10|made % 3|uniform_int(0, 9)|discrete(3, 2, 1)"),
    ROW("share", 1, "uniform(0, 1)|made % 4 / 4|normal(0, 1)"),
    ROW("coin", 1, "bernoulli(0.5)|made % 2 == 0"),
    ROW("gap", 1, "1|1|0.5|2|exponential(scale)|exponential(0.5)|uniform_int(0, 2)|0.25 + made % 3"),
    ROW("end", 2,
        "queue q#\ntransition leave { from q#$priority; do { observe sojourn = now - born; observe kind = k } }"),
    ROW("end", 2, "queue q#$order$capacity\noutput out\ntransition leave { from q#; to out$priority$do }"),
    ROW("end", 1,
        "queue q#$order\noutput out\nactivity leave { from q#; to $copies out; servers $servers$delay$finish }"),
    ROW("extras", 20, ""),
    ROW("extras", 8, "transition $new { $timing$when$priority; do { $statements } }\n"),
    ROW("extras", 6,
        "activity $new { servers 1; delay $gap$priority; finish { r = uniform_int(0, 6); flag = $coin } }\n"),
    ROW("extras", 2, "transition $new { when r > 3 and $bool$priority; do { r -= 2; observe n1 = r } }\n"),
    ROW("extras", 1, "channel $new: real\n|register `odd name#` = 1; watch `größe#` = `odd name#` + r\n"),
    ROW("extras", 1, "transition $new { when $bool$priority; do { made += 1 } }\n", .needs = MAY_FAIL),
    ROW("extras", 4, "transition $new { $failing }\n", .needs = MAY_FAIL),
    ROW("failing", 1,
        "after 0.5; do { mark = now + made * 1.5e-9 }|after 1; do { mark = -(10.0 ^ made) }|"
        "after 0.5; do { mark = now + exponential(1e-8) }|rate 2 - made / 8|"
        "from q0; when made > 9; weight 2 - count(q0) - made / 8; priority 3|"
        "after 1; do { y = exponential(2 - made / 8) }|after 1; do { s = floor(exp(2 * made)) }|"
        "after 1; do { for w in 0..made ^ 4 { y = 0 } }|after 1; to (2 - div(made, 6)) q0"),
    ROW("extras", 1, "requires sealed source\n"),
    ROW("watch", 2, ""),
    ROW("watch", 3, "watch $new = $watched\n", .grants = IN_WATCH),
    ROW("watched", 1, "count($queue)|count($activity)|blocked($activity)|r|$int|$real|$bool|$time"),
    ROW("stop", 12, ""),
    ROW("stop", 1,
        "stop when made > 12\n|stop when now >= 17.5\n|stop when count($queue) > 4\n|stop when now > 9 and $bool\nstop "
        "when made > 30\n"),

    /* Parts. */
    ROW("inner_nets", 1,
        "net Station(few = 1, scale = 0.5$formulas$shifts) {\n$state input in; output out; queue mid$order$capacity\n"
        "transition enter { from in; to mid$priority$do }\n"
        "activity work { from mid; to out; servers $station_size$priority$delay$until$pause$start$finish }\n$watch}\n"
        "net Pair() { input in; output out[1]; output out[2]; queue link; part first = Station { in = in, out = link "
        "}\n"
        "for j in 1..2 { transition deal[j] { from link; to out[j]; weight j } } }\n"
        "net Stir() { register s = 0; transition stir { after 1.5; do { s = uniform_int(0, 4) } } }\n",
        .grants = IN_PART, .denies = HAS_FLOWS | HAS_NOW | HAS_GRID | MAY_CALL | HAS_INPUTS),
    ROW("stage", 20,
        "queue q#$order\npart p# = Station(few = $few, scale = scale / 2$arguments) { in = q#, out = $next$binding }\n"
        "watch inside# = count(p#.work)",
        .needs = HAS_PARTS),
    ROW("stage", 8, "queue q#\npart p# = Pair { in = q#; for j in 1..2 { out[j] = $next } }", .needs = HAS_PARTS),
    ROW("stage", 4, "queue q#\npart p# = Delay(mean = scale) { in = q#, out = $next }", .needs = HAS_PARTS),
    ROW("station_size", 1, "few|few|$servers"),
    ROW("binding", 1, "|, r = r|, cells = cells, flag = flag"),
    ROW("sources", 2,
        "inline part stirrer = Stir { s = s }\nactivity source { to q0; servers 1; delay $gap; finish { $birth } }",
        .needs = HAS_PARTS),

    /* Stages. */
    ROW("stage", 12, "$position\n$server"),
    ROW("stage", 10, "$position\n$taker\n$server|$position\n$server\n$taker"),
    ROW("stage", 6, "$position\n$taker\n$taker\n$overflow"),
    ROW("stage", 4, "$position\ntransition $new { from q#; to $next$priority$do }"),
    ROW("stage", 3, "$position\n$chooser\n$chooser\n$chooser"),
    ROW("stage", 2, "$position\nactivity $new { from q#; to $any$when; delay $gap$finish }\n$taker\n$overflow"),
    ROW("stage", 3,
        "$position\nqueue left#$order; queue right#$order; queue far#\ntransition $new { from q#; to left#, "
        "far#$priority$do }\n"
        "activity $new { from far#; to right#$delay$until$finish }\n$joiner"),
    ROW("stage", 3,
        "$position\n$resource\nactivity $new { from $with_resource; to $next, pool#$priority$delay$pause$start$finish "
        "}"),
    ROW("stage", 2,
        "$position\n$resource\nqueue held#; queue served#\ntransition $new { from $with_resource; to "
        "held#$when$priority$do }\n"
        "activity $new { from held#; to served#$delay }\ntransition $new { from served#; to $next, pool#$priority }"),
    ROW("stage", 2, "$position\nif few > $digit { $server } else { $taker\n$overflow }"),
    ROW("stage", 2,
        "$position\ntransition u# { from q#; to $next$when$do }\nactivity w# { from q#; to $later; servers 1$delay "
        "}\norder w#, u#"),
    ROW("stage", 2,
        "$position\nfor j in 0..1 { const twice = 2 * j; queue lane#[j]$capacity\n"
        "transition pick#[j] { from q# where k % 2 == j; to lane#[j] }\n"
        "activity run#[j] { from lane#[j]; to $next; servers 1; delay twice + $size$finish } }"),
    ROW("position", 8, "queue q#$order$capacity$initial"),
    ROW("position", 1, "place q#|place q# initial 1|place q# initial [{k = 4, b = true}]"),
    ROW("order", 10, ""),
    ROW("order", 4, " lifo| lifo| by k| by -id| by x| by $key"),
    ROW("order", 4, " by $key", .needs = MAY_CLUTTER),
    ROW("key", 1, "$int|$real|$time", .grants = HAS_TOKEN | HAS_NOW),
    ROW("capacity", 3, ""),
    ROW("capacity", 1, " capacity 3| capacity 4| capacity few + 4| capacity 50"),
    ROW("initial", 4, ""),
    ROW("initial", 1, " initial $marking"),
    ROW("marking", 1, "1|2|[{k = 3}, {k = 1, x = 0.5}]|[{k = 2, born = 1, b = true}, {id = 7}]"),
    ROW("resource", 1,
        "place pool# initial 1|queue pool# initial few|queue pool#$order capacity 3 initial [{k = 1}, {k = 2}, {k = "
        "3}]"),
    ROW("with_resource", 1, "q#, pool#|q#, pool#|pool#, q#|q# where $where, pool#|q#, pool# where $where"),
    ROW("joiner", 1,
        "transition $new { from $pair; to $next$when$priority$do }|activity $new { from $pair; to $next; servers "
        "$servers$delay }|"
        "transition $new { from $pair; to $next; $timing$do }"),
    ROW("pair", 1, "left#, right#|left#, right#; match id|right#, left#; match k|left#, right#; match $attribute"),
    ROW("attribute", 1, "x|born|b"),

    /* Events. */
    ROW("server", 1,
        "activity $new { from $from; to $to$capacity_inside$when$priority$delay$until$pause$start$finish }"),
    ROW("server", 1,
        "activity a# { from q#; to $next$capacity_inside$priority$delay$until$pause$start$finish }\n$inside"),
    ROW("inside", 1, "||watch $new = blocked(a#)|watch $new = count(a#)"),
    ROW("capacity_inside", 6, "|; servers 1|; servers $servers"),
    ROW("capacity_inside", 1, "; initial $marking|; servers 2; initial $marking"),
    ROW("taker", 3, "transition $new { from $from; to $to; when $guard$priority$do }"),
    ROW("taker", 2, "transition $new { from q# where $where; to $to$when$priority$do }"),
    ROW("taker", 3, "transition $new { from $from; to $to; $timing$when$priority$do }"),
    ROW("taker", 1, "$chooser"),
    ROW("overflow", 1,
        "transition $new { from q#; to $next; after 1$priority }|activity $new { from q#; to $next; servers 1$delay }"),
    ROW("chooser", 2, "transition $new { from $from; to $to; weight $weight$group$when$priority$do }"),
    ROW("chooser", 1,
        "activity $new { from $from; to $to; servers $servers; weight $weight$group$when$priority$delay$start }"),
    ROW("from", 20, "q#"),
    ROW("from", 3, "q# where $where"),
    ROW("from", 3, "2 q#|q#, q#|(few) q#|($taken) q#|q#, ($count) q#"),
    ROW("from", 2,
        "q#, (min(count($later), 0)) $later|(0 * r) $later, q#|q#, (count(q#) - 1) q#|(0 * r) $later, (1 + k % 2) "
        "q#|(k % 2) $later, (1 + k % 2) q#",
        .needs = MAY_CLUTTER),
    ROW("taken", 1, "1 + $int % 2|max(1, min(count(q#), 3))|1 + k % 2", .grants = HAS_TOKEN),
    ROW("to", 20, "$next"),
    ROW("to", 4, "$later|$next, $later|$copies $next|($count) $next, $later"),
    ROW("copies", 1, "1|2|($count)"),
    ROW("count", 8, "$int % 3|k % 2|if $bool then 1 else 0", .grants = HAS_TOKEN),
    ROW("count", 1, "($int + r) % 9 - 1", .needs = MAY_FAIL, .grants = HAS_TOKEN),
    ROW("few", 1, "1|1|2|3"),
    ROW("servers", 8, "$few"),
    ROW("group", 1, "||| among all"),
    ROW("weight", 1, "1|2|0.3|k % 3|$size", .grants = HAS_TOKEN),
    ROW("timing", 3, "after $gap|after $gap|after 0.5 + $stay|after $stay"),
    ROW("timing", 2, "rate $rate|rate $rate|rate $rate @ \"shared\""),
    ROW("rate", 1, "1|0.5|2|count($queue) / 2|$size|$size", .grants = HAS_TOKEN),
    ROW("guard", 1, "$bool", .grants = HAS_TOKEN),
    ROW("where", 1, "$token_test|$token_test|$token_test and $bool|$bool and $token_test|$token_test or $token_test",
        .grants = HAS_TOKEN),
    ROW("when", 12, ""),
    ROW("when", 1, "; when $guard"),
    ROW("when", 4, "; when $guard", .needs = MAY_CLUTTER),
    ROW("priority", 12, ""),
    ROW("priority", 1, "; priority 1|; priority -1"),
    ROW("priority", 5, "; priority 1|; priority -1|; priority two", .needs = MAY_CLUTTER),
    ROW("until", 12, ""),
    ROW("until", 1, "; until $where"),
    ROW("until", 3, "; until $where", .needs = MAY_CLUTTER),
    ROW("pause", 12, ""),
    ROW("pause", 1, "; pause when flag|; pause when now >= 4 and now < 7"),
    ROW("pause", 3, "; pause when $bool|; pause when r % 3 == 0", .needs = MAY_CLUTTER),
    ROW("delay", 1, ""),
    ROW("delay", 10, "; delay $stay"),
    ROW("stay", 4, "0|1|1|2|0.5|scale|k % 3"),
    ROW("stay", 5,
        "$positive_draw|$positive_draw|$size|uniform_int(0, 2)|max(born + 2, now) - now|if $bool then 1 else "
        "$positive_draw",
        .grants = IN_STATEMENTS),
    ROW("stay", 1, "normal(1, 0.6)|2 - $size|1.5e-9|exponential(1e-8)|x * x * 1e-8|10.0 ^ (k + 2)", .needs = MAY_FAIL,
        .grants = IN_STATEMENTS),
    ROW("do", 1, "|; do { $statements }"),
    ROW("start", 1, "||; start { $statements }"),
    ROW("finish", 1, "|; finish { $statements }"),

    /* Crowds: families that listen to one queue or register, or stand in one choice. */
    ROW("stage", 40,
        "$position\n$resource\nconst size# = $crowd_size; register own#: int[41] = 0; register turn# = 1\n"
        "activity $new { servers 1; delay $gap; finish { turn# = uniform_int(0, size#); own#[uniform_int(0, 40)] = "
        "$digit } }\n"
        "for i in 1..size# { $family }\n$overflow",
        .needs = MAY_CROWD),
    ROW("crowd_size", 1, "5|9|18|34|40"),
    ROW("family", 3, "$member|$member|$member\nwatch seen#[i] = $own_test", .grants = IN_FAMILY),
    ROW("member", 3, "transition m#[i] { from $crowd_from; to $next$crowd_when$priority; do { $crowd_effect } }"),
    ROW("member", 2,
        "transition m#[i] { from $crowd_from; to $next$crowd_when; weight $crowd_weight; do { $crowd_effect } }"),
    ROW("member", 2, "transition m#[i] { from $crowd_from; to $next$crowd_when; $timing; do { $crowd_effect } }"),
    ROW("member", 3,
        "activity m#[i] { from $crowd_from; to $next$crowd_when; servers 1$delay$pause; start { $crowd_effect } }|"
        "activity m#[i] { from q#, pool#; to $next, pool#$crowd_when; servers 1$delay; finish { $crowd_effect } }|"
        "activity m#[i] { from $crowd_from; to $next; weight $crowd_weight; servers 1$delay; start { $crowd_effect } "
        "}"),
    ROW("crowd_from", 1, "q#|q#|q#|q# where k == i % 10|q# where id == i|(1 + i % 3) q#|$from"),
    ROW("crowd_when", 1,
        "|; when $own_test|; when $own_test|; when k == i|; when $own_test $junction $guard|; when $guard and "
        "$own_test"),
    ROW("crowd_weight", 1, "1|i|1 / i|0.1 among all|own#[i]|(k + i) % 3|$weight"),
    ROW("crowd_effect", 1,
        "observe who = i|observe who = i; own#[i] = (own#[i] + 1) % 3|observe who = i; turn# = (turn# + i) % 7|observe "
        "who = i; $statements"),
    ROW("own_test", 1,
        "turn# == i|turn# != i|turn# >= i|i > turn#|own#[i] < 2|own#[turn#] == i % 3|count(q#) > i % 4|y < i / 8|now "
        ">= i|head(q#).k == i|turn# + own#[i] > 9"),

    /* Tables, functions, formulas as parameters, and families with computed indices. */
    ROW("formulas", 1, "", .shuns = HAS_TABLES),
    ROW("formulas", 1, ", sizes = [2, 0, 1], talk = $talk, bulk = $bulk", .needs = HAS_TABLES),
    ROW("talk", 1, "exponential(1)|lognormal(-0.5, 0.5)|0.5|uniform(0, 1) + k % 2|empirical([0.25, 2, 1])"),
    ROW("bulk", 1, "k % 3|(k + id) % 2|1"),
    ROW("arguments", 1, ""),
    ROW("arguments", 3, ", talk = talk|, talk = $talk, sizes = [1, 1, 3]|, sizes = sizes, bulk = bulk",
        .needs = HAS_TABLES),
    ROW("arguments", 3, ", staff = staff|, staff = $staff", .needs = HAS_SCHEDULES),
    ROW("tables", 1, "", .shuns = HAS_TABLES),
    ROW("tables", 1,
        "const route = [[2, 0, 1], [1], [0, 2]]; const means = [[0.5, 1], [2, 0.25]]; const truths = [true, false, "
        "true]\n"
        "const squares = [n * n for n in 0..4 if n != 2]; const dates = [time(1), time(4.5), time(9)]\n"
        "register copied: int[3] = $row\n"
        "function wrap(n: int): int = let m = n % 3 in m * m - m\n"
        "function blend(a: real, n: int): real = if n > 1 then a + a else a * means[n % 2][1]\n"
        "for n in 1..3 { register tally[n] = n; channel noted[n]: int; queue bay[n] initial [{k = m + n} for m in "
        "0..1] }\n$shunt",
        .needs = HAS_TABLES),
    ROW("shunt", 1,
        "|transition shunt { from bay[1 + made % 3]; to bay[$slot]; after 1.5; do { k = (k + 3) % 10 } }\n|"
        "transition shunt { from bay[argmax(count(bay[n]) for n in 1..3)]; to bay[uniform_int(1, 3)]; rate 1 }\n",
        .denies = HAS_GATES),
    ROW("row", 1, "sizes|route[0]|[n + 1 for n in 0..2]"),
    ROW("member_number", 1, "$int", .shuns = MAY_FAIL),
    ROW("member_number", 1, "(r + $int)", .needs = MAY_FAIL), /* the reader refuses a constant index that fails */
    ROW("slot", 12, "1 + $member_number % 3"),
    ROW("slot", 1, "1 + r|k", .needs = MAY_FAIL | HAS_TOKEN),
    ROW("values", 1,
        "cells|copied|sizes|route[$int % 3]|$int, $int, $int|[$int, $int]|$indexed for v in 1..3|$indexed for v in "
        "0..3 if v != 1",
        .shuns = HAS_VARIABLE),
    ROW("values", 1, "cells|route[v % 3]|v, $int", .needs = HAS_VARIABLE),
    ROW("indexed", 1, "$int|$int|count(bay[1 + v % 3])|tally[1 + v % 3]|cells[v % 4]", .grants = HAS_VARIABLE),
    ROW("indexed_real", 1, "$real|$real + v", .grants = HAS_VARIABLE),
    ROW("filter", 1, "cells[v % 4] > 0|v != r % 3|v == 2 or $indexed_test"),
    ROW("indexed_test", 1, "$bool|cells[v % 4] > 0|v != r % 3", .grants = HAS_VARIABLE),
    ROW("int", 10,
        "squares[$int % 4]|sizes[$int % 3]|route[$int % 3][0]|route[r % 3][$int % len(route[r % 3])]|[$int, $int, "
        "2][$int % 3]|"
        "wrap($int)|copied[$int % 3]|tally[1 + $member_number % 3]|count(bay[1 + $member_number % 3])|head(bay[1 + "
        "$member_number % 3]).k|"
        "sum($values)|min($values)|max($values)|argmin($values)|argmax($values)|argmin($real, $real, "
        "y)|argmax(reals)|argmin($time, mark)|len(squares)",
        .needs = HAS_TABLES | MAY_NEST),
    ROW("int", 3,
        "(let v = $int in $indexed + v)|sum($indexed for v in 0..2 if $indexed_test)|sum($indexed_test for v in 0..2)|"
        "argmin($indexed for v in 1..3 if $filter)|argmax($indexed_real for v in 1..3 if $filter)",
        .needs = HAS_TABLES | MAY_NEST, .shuns = HAS_VARIABLE),
    ROW("int", 2, "bulk", .needs = HAS_TABLES | HAS_TOKEN),
    ROW("int", 2,
        "discrete(means[$int % 2])|discrete(reals[0] * reals[0], 1)|discrete(n + $size for n in "
        "1..3)|wrap(uniform_int(0, 5))|"
        "(let drawn = poisson(2) in drawn * drawn - $int)|[uniform_int(0, 3), poisson(1)][$int % 2]",
        .needs = HAS_TABLES | MAY_DRAW | MAY_NEST),
    ROW("int", 1, "squares[r]|route[r % 3][made % 2]|[$int, 1][r]|tally[r]|count(bay[s])",
        .needs = HAS_TABLES | MAY_FAIL | MAY_NEST),
    ROW("real", 5,
        "means[$int % 2][$int % 2]|[$real, $int][$int % 2]|blend($real, $int)|sum(reals)|max(means[$int % "
        "2])|duration($size)",
        .needs = HAS_TABLES | MAY_NEST),
    ROW("real", 1, "sum($indexed_real for v in 0..2)|min($indexed_real for v in 0..2 if $filter)",
        .needs = HAS_TABLES | MAY_NEST, .shuns = HAS_VARIABLE),
    ROW("real", 2, "talk|blend(talk, $int)", .needs = HAS_TABLES | MAY_DRAW | HAS_TOKEN | MAY_NEST),
    ROW("time", 2, "dates[$int % 3]|[mark, $time][$int % 2]|max(stamps)", .needs = HAS_TABLES | MAY_NEST),
    ROW("bool", 3, "truths[$int % 3]|[flag, $bool][$int % 2]|any($bool, flag)|now >= dates[r % 3]",
        .needs = HAS_TABLES | MAY_NEST),
    ROW("bool", 2, "any($indexed_test for v in 0..2)|all($indexed_test for v in 0..2 if $indexed_test)",
        .needs = HAS_TABLES | MAY_NEST, .shuns = HAS_VARIABLE),
    ROW("token_test", 2,
        "truths[k % 3]|squares[k % 4] $relation r|bulk == r % 2|k == sizes[r % 3]|[k, id][r % 2] > 2|now >= born + "
        "sizes[k % 3]",
        .needs = HAS_TABLES),
    ROW("positive_draw", 1,
        "beta($parameter, 2)|beta(0.5, $parameter)|empirical([2, 0.25, 1, 0.5])|empirical(means[r % 2])|empirical(n / "
        "2 for n in 1..4)",
        .needs = HAS_TABLES),
    ROW("stay", 4,
        "talk|talk|talk + talk|means[k % 2][r % 2]|sizes[k % 3]|duration($size)|let drawn = talk in drawn * drawn + "
        "0.25",
        .needs = HAS_TABLES, .grants = IN_STATEMENTS),
    ROW("statement", 6,
        "tally[$slot] = $int % 5|tally[$slot] += 1|observe noted[$slot] = $int|copied[$int % 3] = $digit",
        .needs = HAS_TABLES),

    /* Computed arcs. Where the position may be full, the reader works them back through the statements. */
    ROW("stage", 14, "$position\nfor n in 1..3 { queue lane#[n]$order }\n$router\n$overflow\n$lane_takers",
        .needs = HAS_TABLES),
    ROW("stage", 6, "$position\nfor n in 1..3 { queue lane#[n] capacity n }\n$careful_router\n$overflow\n$lane_takers",
        .needs = HAS_TABLES),
    ROW("stage", 6, "$position\nfor n in 0..11 { $wide_lane }\n$wide_router\n$overflow", .needs = HAS_TABLES),
    ROW("stage", 3,
        "$position\nfor n in 0..11 { queue lane#[n] capacity 1 + n % 2; activity run#[n] { from lane#[n]; to $next; "
        "servers 1; delay 2 + n % 3 } }\n"
        "for n in 1..$router_count { $wide_careful_router }\n$overflow",
        .needs = HAS_TABLES),
    ROW("router_count", 1, "1|1|2|17"),
    ROW("wide_careful_router", 1,
        "transition route#[n] { from q#; to $wide_careful_way$when; do { $plain_statement } }|transition route#[n] { "
        "from q#; to $wide_careful_way; $timing }|"
        "activity route#[n] { from q#; to $wide_careful_way; servers $servers$delay$until }"),
    ROW("wide_careful_way", 1,
        "lane#[(k + n) % 12]|$copies lane#[(k + r) % 12] if $bool, $next if b|lane#[k % 12], lane#[id % 12]",
        .grants = HAS_TOKEN),
    ROW("wide_lane", 1,
        "queue lane#[n]$order; activity run#[n] { from lane#[n]; to $next; servers $few$delay }|"
        "queue lane#[n]; transition run#[n] { from lane#[n]; to $next$when; do { observe n2 = n + k } }|"
        "if n % 3 == 0 { output lane#[n] } else { queue lane#[n]$order; transition run#[n] { from lane#[n] where "
        "$where; to $next } }"),
    ROW("wide_router", 1,
        "transition $new { from $from; to $wide_way$when$priority$do }|activity $new { from q#; to $wide_way, "
        "$wide_way$capacity_inside$delay$until$finish }"),
    ROW("wide_way", 1,
        "lane#[(k + $member_number) % 12]|lane#[uniform_int(0, 11)] if $bool|$early_copies lane#[(made + id) % 12]",
        .grants = IN_STATEMENTS),
    ROW("router", 1,
        "transition $new { from $from; to $ways$when$priority$do }|transition $new { from q#; to $ways; $timing$do }|"
        "activity $new { from $from; to $ways$capacity_inside$delay$until$start$finish }|"
        "transition $new { from q#; to (if w > 1 then 2 else 1) lane#[1 + w % 3], lane#[1] if w == 2; do { let w = "
        "$late_int % 4; $statements } }|"
        "activity $new { from q#; to lane#[1 + w % 3] if w != 3$delay; finish { let w = k; $statements; w += $late_int "
        "% 2 } }"),
    ROW("ways", 1, "$way|$way|$way, $way|$way, $next"),
    ROW("way", 1,
        "lane#[$slot]|lane#[$slot] if $bool|$early_copies lane#[$slot]|lane#[2] if $bool|lane#[argmin(count(lane#[n]) "
        "for n in 1..3)]|lane#[1 + route[k % 3][0]]",
        .grants = IN_STATEMENTS),
    ROW("early_copies", 1, "2|($count)", .denies = MAY_DRAW | HAS_NOW),
    ROW("late_int", 1, "$int", .grants = IN_STATEMENTS),
    ROW("careful_router", 1,
        "transition $new { from q#; to $careful_way$priority; do { $plain_statement; $plain_statement } }|"
        "activity $new { from q#; to $careful_way$capacity_inside$delay; finish { $plain_statement } }"),
    ROW("careful_way", 1,
        "lane#[1 + k % 3]|lane#[1 + (r + cells[1]) % 3] if flag|$copies lane#[1 + $member_number % 3] if "
        "$bool|lane#[1] if b, lane#[2] if not b|lane#[3] if k > 4, $next if $token_test",
        .grants = HAS_TOKEN),
    ROW("plain_statement", 1,
        "k = $int % 10|r = (r + 1) % 7|cells[k % 4] += 1|if $bool { k = (k + 1) % 10 } else { flag = not flag }|b = "
        "$bool|observe n1 = $int",
        .grants = HAS_TOKEN),
    ROW("resource_lane", 1, "bay[1 + $member_number % 3] if $bool|lane#[1 + k % 3] if b|(r % 2) bay[1 + made % 3]"),
    ROW("lane_takers", 1,
        "for n in 1..3 { activity run#[n] { from lane#[n]; to $next; servers $servers$delay$finish } }|"
        "activity $new { from lane#[argmax(count(lane#[n]) for n in 1..3)]; to $next; servers $servers$delay }|"
        "activity $new { from lane#[1 + $member_number % 3], $resource_lane; to $next; servers "
        "$servers$when$delay$start }\nfor n in 1..3 { transition run#[n] { from lane#[n]; to $next; after 3 } }|"
        "transition $new { from lane#[1 + r % 3]; to $next; $timing$when$do }\n$lane_takers|"
        "transition $new { from lane#[1 + $member_number % 3]; to $next$when$do }\nfor n in 1..3 { transition run#[n] "
        "{ from lane#[n]; to $next; after 2 } }"),
    ROW("from", 2,
        "q#, q# if $bool|q#, $later if count(q#) > 3|q#, bay[1 + k % 3] if b|q#, bay[1 + $member_number % 3] if flag",
        .needs = HAS_TABLES),
    ROW("to", 2, "$next if count($queue) < 3, $later if count(q#) > 1|$next, $later if count($queue) % 2 == 0",
        .needs = HAS_TABLES),

    /* Schedules, and servers that change. */
    ROW("shifts", 1, "", .shuns = HAS_SCHEDULES),
    ROW("shifts", 1, ", staff = $staff", .needs = HAS_SCHEDULES),
    ROW("staff", 1,
        "schedule([0, 3, 5], [1, 3, 0], 7)|schedule([0, 2.5], [0, 2], 4)|schedule([0, 6, 20], [2, 1, 3])|schedule([0], "
        "[2])"),
    ROW("schedules", 1, "", .shuns = HAS_SCHEDULES),
    ROW("schedules", 1,
        "register pace = schedule([0, 2, 4.5], [0.5, 2, 0], 6); register is_day = schedule([0, 5], [true, false], 8)\n",
        .needs = HAS_SCHEDULES),
    ROW("servers", 6, "staff|staff|staff + 1|$staff|max(1, staff - r % 2)", .needs = HAS_SCHEDULES),
    ROW("servers", 1, "1 + r % 3|if flag then 2 else 1|1 + min(count($queue), 2)|if now >= 6 then 3 else 1"),
    ROW("int", 3, "staff|staff|$staff", .needs = HAS_SCHEDULES),
    ROW("real", 2, "pace", .needs = HAS_SCHEDULES),
    ROW("bool", 2, "is_day|staff > 1", .needs = HAS_SCHEDULES),
    ROW("rate", 1, "pace|staff / 2|schedule([0, 3], [2, 0.25], 5)", .needs = HAS_SCHEDULES),
    ROW("pause", 3, "; pause when not is_day|; pause when staff == 0", .needs = HAS_SCHEDULES),

    /* Picking by a key, and reading the tokens that are taken. */
    ROW("from", 5, "q# $ranking", .needs = MAY_PICK),
    ROW("ranking", 1, "by $rank|by $rank|where $where by $rank"),
    ROW("rank", 3, "k|-id|x|born|k % 3|abs(k - r)|x * y|b"),
    ROW("rank", 2, "$int|$int * k - $int|$real * x + $int|max($time, born)", .grants = HAS_TOKEN,
        .denies = MAY_NEST | HAS_NOW),
    ROW("rank", 1, "sqrt(x - 0.3)|log(k)"),
    ROW("ageing", 1, "by (born - now) * (1 + k)|by k - real(now - born)|where $where by abs(now - born - 2)|by $key"),
    ROW("stage", 6,
        "$position\nactivity $new { from q# $ageing; to $next; servers $servers$priority$delay$start$finish }|"
        "$position\ntransition $new { from q# $ageing; to sorted#; after $gap$do }\nqueue sorted#\ntransition $new { "
        "from sorted#; to $next }",
        .needs = MAY_PICK),
    ROW("stage", 10,
        "$position\n$staffed_pool\n$pairer\n$overflow|$position\n$staffed_pool\n$pairer\n$pairer\n$overflow",
        .needs = MAY_PICK),
    ROW("staffed_pool", 1,
        "$resource|queue pool#$order initial [{k = 3 * n, x = 1 / n, id = n} for n in 1..3]|"
        "queue pool# initial [{k = 9, b = true}, {k = 4, born = 2}]"),
    ROW("pairer", 1,
        "transition $new { from $both; to $next, pool#$paired_when$priority$paired_do }|"
        "transition $new { from $both; to $next, pool#; $paired_clause$paired_when$paired_do }|"
        "activity $new { from $both; to $next, pool#$paired_when$paired_delay$paired_start$finish }"),
    ROW("both", 1,
        "q#, pool#|q#, pool#; match b|q# $ranking, pool#|q#, pool# $second_pick|q#, pool# $second_pick|q# where "
        "$where, pool# $second_pick|2 q#, pool#|q#, pool#, (pool#.k % 2) q#"),
    ROW("second_pick", 1,
        "where $where|where k $relation q#.k|where b == taken(q#).b and $token_test|$ranking|by abs(k - q#.k)",
        .grants = HAS_TAKEN),
    ROW("paired_when", 1, "$when|; when $guard|; when pool#.k $relation k", .grants = HAS_TAKEN | HAS_RESOURCE),
    ROW("paired_clause", 1, "$timing|weight $weight|rate 1 + pool#.k % 3|weight pool#.k % 3|after pool#.k % 3 + 0.5",
        .grants = HAS_TAKEN | HAS_RESOURCE),
    ROW("paired_do", 1, "$do|; do { k = (k + 1) % 10; observe n1 = 10 * q#.k + pool#.k }",
        .grants = HAS_TAKEN | HAS_RESOURCE),
    ROW("paired_delay", 1, "$delay|; delay 1 + pool#.k % 2", .grants = HAS_TAKEN | HAS_RESOURCE),
    ROW("paired_start", 1, "$start|; start { $statements }", .grants = HAS_TAKEN | HAS_RESOURCE),
    ROW("int", 8, "taken(q#).k|q#.id", .needs = HAS_TAKEN),
    ROW("real", 4, "taken(q#).x", .needs = HAS_TAKEN),
    ROW("time", 3, "q#.born", .needs = HAS_TAKEN),
    ROW("int", 10, "pool#.k|taken(pool#).id", .needs = HAS_RESOURCE),
    ROW("real", 5, "pool#.x", .needs = HAS_RESOURCE),
    ROW("bool", 4, "pool#.b|now >= pool#.born + 1", .needs = HAS_RESOURCE),

    /* Borrowing, groups and interruption. */
    ROW("stage", 12,
        "$position\n$staffed_pool\n$borrower\n$maybe_interrupter$overflow|$position\n$staffed_pool\n$borrower\n$maybe_"
        "interrupter\n"
        "activity $new { from q#; borrow pool#; to $next$delay }\nwatch $new = head(pool#).k",
        .needs = MAY_PICK),
    ROW("borrower", 1,
        "activity a# { from $one_token; borrow pool#$loan; to $next$open_servers$priority$pause$with_loan }"),
    ROW("one_token", 1, "q#|q#|q# where $where|q# $ranking"),
    ROW("loan", 1,
        "|| where pool#.k >= k| by pool#.k| where pool#.k $relation k by -pool#.x| where $loan_test| by abs(pool#.k - "
        "k)"),
    ROW("loan_test", 1, "$bool", .grants = HAS_TOKEN | HAS_RESOURCE),
    ROW("with_loan", 1, "$when$delay$until$start$finish|$delay; finish { observe n2 = pool#.k; $statements }",
        .grants = HAS_RESOURCE),
    ROW("open_servers", 1, "|; servers $servers"),
    ROW("stage", 12,
        "$position\nactivity a# { from $from; to $to$capacity_inside$when$priority$delay$until$pause$start$finish "
        "}\n$interrupter$maybe_interrupter$overflow",
        .needs = MAY_PICK),
    ROW("maybe_interrupter", 1, "|$interrupter"),
    ROW("interrupter", 1,
        "transition $new { from a#$victim; to $later; when $guard$priority$interrupted }\n|"
        "transition $new { from a#$victim; to $any; after $gap$interrupted }\n|transition $new { from a#$victim; to "
        "$later; rate $rate$interrupted }\n|"
        "transition $new { from a# where k > head(q#).k; to $later; when count(q#) > 0$interrupted }\n|"
        "transition $new { from a# where now >= born + 3; to $later$interrupted }\n"),
    ROW("victim", 1, "|| where $where| $ranking| where remaining(a#) $relation 0.5"),
    ROW("interrupted", 1, "$do|; do { observe t1 = remaining(a#) }|; do { x = min(3, remaining(a#)); $statements }",
        .grants = HAS_REMAINING),
    ROW("time", 6, "remaining(a#)", .needs = HAS_REMAINING | MAY_DRAW),
    ROW("stage", 12,
        "$position\n$resource\nqueue hold#$order; queue off#$order; queue back#\n$loader\n$unloader\n"
        "transition $new { from off#; to $next$priority$do }",
        .needs = MAY_PICK),
    ROW("loader", 1,
        "activity a# { from pool#; to back#; load $members q# into hold#$when$priority; delay "
        "$gap$pause$start$finish$first_stop }|"
        "transition $new { from q#; to back#; load $members q# into hold#$priority$do }|"
        "activity a# { from pool#; to back#; load $members q# into hold#; delay $gap$first_stop }\n"
        "transition $new { from a#$victim; to back#; after $gap$interrupted }"),
    ROW("members", 1, "1|2|(min(count(q#), 3))|(1 + r % 2)"),
    ROW("first_stop", 1, "|; unload hold# to off#|; unload hold# where $where to off#"),
    ROW("unloader", 1,
        "activity $new { from back#; to $carrier_goal; unload hold# to off#; delay $gap$finish }|"
        "transition $new { from back#; to $carrier_goal; unload hold# to off#; after $gap$do }"),
    ROW("carrier_goal", 1, "pool#|pool#|pool#, $next"),

    /* The end of the clock. */
    ROW("stay", 3,
        "if $bool then never else 1|if k == 3 then inf else $positive_draw|if k % 4 == 0 then 1e30 else 0.5|[1, 2, 10 "
        "^ 15][k % 3]|never",
        .needs = MAY_WAIT_FOREVER, .grants = IN_STATEMENTS),
    ROW("statement", 2,
        "mark = never|stamps[1] = now + 1e30|mark += never|observe t1 = never|observe f1 = real(stamps[1])",
        .needs = MAY_WAIT_FOREVER),
    ROW("statement", 3, "born = never|mark = never", .needs = MAY_WAIT_FOREVER),
    ROW("token_test", 3,
        "born + mark $relation stamps[1]|mark + stamps[1] - born $relation 0|now + born $relation mark|now + mark - "
        "born $relation 0",
        .needs = MAY_WAIT_FOREVER),
    ROW("time", 1, "never|time(inf)", .needs = MAY_WAIT_FOREVER),

    /* Statements. */
    ROW("statements", 1, "$statement|$statement|$statement; $statement|$statement; $statement; $statement",
        .grants = IN_STATEMENTS),
    ROW("statement", 10,
        "k = $int % 10|k = (k + 1) % 10|r = $int % 7|r = (r + 1) % 7|s = $int % 5 - 2|s = (s + 1) % 9|r += 1|r -= "
        "1|flag = $bool|flag = not flag|b = $bool"),
    ROW("statement", 6,
        "x = $bounded|y = $bounded|y += x / 8|mark = now|mark = $time|mark = now + $size|born -= 0.5|token.k = $digit"),
    ROW("statement", 4,
        "cells[$int % 4] = $int % 5|cells[k % 4] += 1|cells[2] -= 1|reals[$int % 3] = $bounded|stamps[$int % 2] = now"),
    ROW("statement", 12,
        "observe n1 = $int|observe n2 = $int|observe f1 = $real|observe f2 = $real|observe t1 = $time|observe b1 = "
        "$bool"),
    ROW("statement", 5,
        "if $bool { $statement }|if $bool { $statement } else { $statement }|if $bool { $statement } else if $bool { "
        "$statement; $statement }",
        .needs = MAY_NEST),
    ROW("statement", 4,
        "if true { let v = $int; $with_variable; v += 1; $with_variable }|for v in 0..$int % 4 { $with_variable }|for "
        "v in $digit..3 { $with_variable; $with_variable }",
        .needs = MAY_NEST, .shuns = HAS_VARIABLE),
    ROW("statement", 4, "level += 1|speed = $bounded|observe f1 = level", .needs = HAS_FLOWS),
    ROW("statement", 1,
        "s = s * s + 2|for w in 0..made ^ 4 { y = 0 }|mark = now + x * x * 1e-8|cells[$int] = 1|mark += 1e9",
        .needs = MAY_FAIL),
    ROW("statement", 2,
        "if true { let v = $int % 4; while v > 0 { $with_variable; v -= 1 } }|if true { let v = 0; while v < 3 and "
        "$bool { v += 1; $with_variable } }|"
        "if true { let c = $bool; let v = $int; let z = $bounded; k = (if c then v else k) % 10; x = if c then x else "
        "z }",
        .needs = MAY_NEST, .shuns = HAS_VARIABLE),
    ROW("statement", 1, "while bernoulli(0.4) { r = (r + 1) % 7 }|observe f2 = exponential(1) @ \"shared\"[1]"),
    ROW("statement", 1, "while r > 2 { y = 0 }", .needs = MAY_FAIL),
    ROW("with_variable", 1, "$statement", .grants = HAS_VARIABLE),

    /* Expressions. */
    ROW("digit", 1, "0|1|2|3"),
    ROW("truth", 1, "true|false"),
    ROW("junction", 1, "and|or"),
    ROW("relation", 1, "==|!=|<|<=|>|>="),
    ROW("queue", 8, "$any", .shuns = IN_PART),
    ROW("queue", 1, "aside", .needs = HAS_INPUTS),
    ROW("queue", 1, "in|mid", .needs = IN_PART),
    ROW("activity", 1, "source", .shuns = IN_PART),
    ROW("activity", 1, "work", .needs = IN_PART),

    ROW("int", 12, "$digit|few|r|r|s|made|cells[$digit]|count($queue)|count($queue)|count($activity)|head($queue).k"),
    ROW("int", 8, "k|k|id|token.k", .needs = HAS_TOKEN),
    ROW("int", 10, "v", .needs = HAS_VARIABLE),
    ROW("int", 6, "i", .needs = IN_FAMILY),
    ROW("int", 1, "blocked($activity)", .needs = IN_WATCH),
    ROW("int", 8,
        "($int + $int)|($int - $int)|($int * $int)|(-$int)|($int % 3)|($int % -4)|($int % 5) ^ 2|div($int, "
        "-3)|div($int, 2)|abs($int)|min($int, $int)|"
        "max($int, $int, 1)|cells[$int % 4]|(if $bool then $int else $int)",
        .needs = MAY_NEST),
    ROW("int", 2, "floor($bounded)|ceil($bounded)|round($bounded * 2)|round($int)|div($bounded, 0.25)",
        .needs = MAY_NEST),
    ROW("int", 3,
        "uniform_int(-2, 5)|uniform_int(0, abs($int))|poisson(2)|poisson(9 * $size)|discrete(1, 0, "
        "2.5)|discrete($size, 1, $size)|uniform_int(0, 2) @ \"shared\"",
        .needs = MAY_DRAW | MAY_NEST),
    ROW("int", 1, "div($int, $int)|($int % $int)|cells[$int]|($int * 2 ^ 60)|round($real ^ 30)",
        .needs = MAY_FAIL | MAY_NEST),

    ROW("real", 8, "0.5|1.5|scale|y|y|reals[1]|head($queue).x"),
    ROW("real", 4, "x", .needs = HAS_TOKEN),
    ROW("real", 3, "level|speed", .needs = HAS_FLOWS),
    ROW("real", 8,
        "($real + $real)|($real - $int)|($real * $real)|($int / 4)|($real / (1 + $size))|($real % 0.75)|($real % "
        "-2)|(-$real)|abs($real)|min($real, $int)|max($real, $real)|"
        "real($int)|real($time)|($time * 0.5)|reals[$int % 3]|(if $bool then $real else $int)",
        .needs = MAY_NEST),
    ROW("real", 3,
        "sqrt(abs($real))|exp($bounded)|log(1 + $size)|sin($real)|cos($real)|(1 + $size) ^ $bounded|2 ^ ($int % 3 - 1 "
        "+ 0 * r)",
        .needs = MAY_NEST),
    ROW("real", 4, "$positive_draw|$positive_draw|normal($real, $size)|uniform(-1, $size)",
        .needs = MAY_DRAW | MAY_NEST),
    ROW("real", 4, "distance($real, $int)", .needs = MAY_CALL | MAY_NEST),
    ROW("real", 2, "(1 / $real)|sqrt($real)|log($real)|exp(300 * $real)|real($int) ^ -1|(0.0 * -$int)",
        .needs = MAY_FAIL | MAY_NEST),
    ROW("bounded", 1, "sin($real)|max(-3, min(3, $real))|($int % 8 / 4)"),
    ROW("size", 20, "abs($bounded)|($int % 3)|(if $bool then 2 else 0.5)"),
    ROW("size", 1, "$bounded|$real", .needs = MAY_FAIL),
    ROW("parameter", 3, "0.5|1.5|2|scale"),
    ROW("parameter", 2, "(0.5 + $size)", .needs = MAY_NEST),
    ROW("positive_draw", 3,
        "exponential($parameter)|exponential($size)|uniform(0.25, 0.25 + $parameter)|erlang(2, $parameter)|erlang(1 + "
        "r % 3, 1)|lognormal(-0.5, $parameter / 2)|"
        "gamma($parameter, 0.5)|gamma(2, $parameter / 2)|weibull(0.5 + $parameter, $parameter)|triangular(0, "
        "$parameter, 4)|pareto(2 + $parameter, 0.5)|exponential(1) @ \"shared\""),

    ROW("time", 4, "mark|time(2)|stamps[1]|head($queue).born"),
    ROW("time", 3, "born", .needs = HAS_TOKEN),
    ROW("time", 3, "now", .needs = HAS_NOW),
    ROW("time", 1, "grid_time()", .needs = HAS_GRID),
    ROW("time", 4,
        "($time + $int)|($time - $time)|($time + $size)|(-$time)|min($time, 9)|max($time, "
        "$time)|time($int)|time($bounded)|(if $bool then $time else 3)",
        .needs = MAY_NEST),
    ROW("time", 1, "wait_at($size, 0.5 + $size)", .needs = MAY_NEST),
    ROW("stay", 1, "wait_at(exponential(1), $parameter)|wait_at(exponential(1) @ \"shared\"[2], $size)",
        .grants = IN_STATEMENTS),
    ROW("time", 2, "half_of($time)", .needs = MAY_CALL | MAY_NEST),

    ROW("bool", 4, "flag|not flag|r < 4|r % 2 == 0|count($queue) < 3|head($queue).b|few > 1"),
    ROW("bool", 3, "now $relation mark + 2|now >= 3|now < 20|9 - now $relation mark"),
    ROW("bool", 2, "open|not open", .needs = HAS_GATES),
    ROW("bool", 1, "fits|both", .needs = HAS_GATES | HAS_TOKEN),
    ROW("bool", 4, "$token_test", .needs = HAS_TOKEN),
    ROW("bool", 8, "$int $relation $int|$int % 3 != 0|$real $relation $real|$time $relation $time|$real $relation $int",
        .needs = MAY_NEST),
    ROW("bool", 4,
        "($bool and $bool)|($bool or $bool)|($bool or $bool)|not ($bool)|($bool) == ($bool)|($bool) != flag|(if $bool "
        "then $bool else $truth)",
        .needs = MAY_NEST),
    ROW("bool", 2, "bernoulli(0.5)|bernoulli($size / 3)", .needs = MAY_DRAW | MAY_NEST),
    ROW("bool", 2, "is_odd($int)", .needs = MAY_CALL | MAY_NEST),
    ROW("token_test", 6,
        "b|not b|k % 2 == 0|k $relation 4|k $relation r|k == r % 3|id $relation made - 3|x $relation y|x > 0.3|(k + r) "
        "% 3 == 0|(k + id + s) % 2 == 0|cells[k % 4] > 0"),
    ROW("token_test", 3,
        "now >= born + 2|now - born $relation 1.5|now - born >= k|born + r $relation now|born $relation mark|now > "
        "born + x"),
    ROW("token_test", 2, "$attribute_value $relation $state_value", .needs = MAY_NEST),
    ROW("attribute_value", 1, "k|id|x|k * x|-k"),
    ROW("attribute_value", 1, "div(12, k - 7)|cells[k]|sqrt(x)", .needs = MAY_FAIL),
    ROW("state_value", 1, "$int|$real", .denies = HAS_TOKEN),
};

const size_t grammar_size = sizeof grammar / sizeof *grammar;
