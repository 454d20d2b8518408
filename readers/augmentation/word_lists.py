"""The built-in antonyms and synonyms, in dictionary form, by part of speech.

`a/b` swaps either way. `a>b` never turns b into a, because b has other senses: rain falls, but does not rise.
"""

ANTONYMS = {
    "ADJ": """
        large/small, big>small, great>small, huge>tiny, high/low, long/short, tall>short, wide/narrow,
        broad>narrow, deep/shallow, thick/thin, heavy>light, dense/sparse, fast/slow, quick>slow, rapid>slow,
        speedy>slow, swift>slow, strong/weak, powerful>weak, sturdy/flimsy, hot/cold, warm/cool, wet/dry,
        humid>dry, moist>dry, rainy>dry, rough/smooth, bumpy>smooth, coarse>smooth, slick>rough, sleek>rough,
        bright/dim, dark>bright, faint>strong, loud/quiet, noisy>quiet, old/young, new>old, early/late,
        good/bad, rich>poor, wealthy>poor, cheap/expensive, clean/dirty, safe/dangerous, healthy/unhealthy,
        easy>difficult, difficult>easy, tight/loose, sharp/blunt, steep>flat, soft>hard, sunny/cloudy,
        stable/unstable, active/inactive, fertile/infertile, flexible/rigid, stiff>flexible, abundant/scarce,
        plentiful>scarce, common/rare, frequent/infrequent, efficient/inefficient, able/unable,
        available/unavailable, sufficient/insufficient, successful/unsuccessful, favorable/unfavorable,
        present/absent, alive>dead, empty/full, happy/sad, near>far, close to/far from, near to>far from,
        easy to/hard to, far away>close, far away from>close to, far apart/close together
    """,
    "ADV": """
        quickly/slowly, rapidly>slowly, swiftly>slowly, often/rarely, frequently>rarely, loudly/quietly,
        strongly/weakly, brightly/dimly, correctly/incorrectly, properly/improperly, indoors/outdoors,
        efficiently/inefficiently, successfully/unsuccessfully
    """,
    "VERB": """
        increase/decrease, reduce>increase, diminish>increase, raise>lower, strengthen/weaken,
        expand/shrink, improve/worsen, help/hurt, harm>help, accelerate/decelerate, heat up/cool down,
        warm up>cool down, cool off>warm up, speed up/slow down, go up/go down, lengthen/shorten,
        tighten/loosen, appear>disappear, win>lose, gain>lose
    """,
    "NOUN": "increase/decrease, reduction>increase, shortage/surplus, absence/presence",
}

# For the baseline. Each word may stand for any other in its group.
SYNONYMS = {
    "ADJ": """
        large/big, small/little, fast/quick/rapid, strong/powerful, weak/feeble, hot/scorching, cold/chilly,
        wet/damp/moist, dry/arid, rough/coarse/uneven, smooth/sleek, bright/brilliant, dim/faint, loud/noisy,
        quiet/silent, heavy/weighty, wide/broad, high/elevated, long/lengthy, short/brief, dirty/filthy,
        dangerous/hazardous, healthy/fit, sick/ill, easy/simple, difficult/tough, rich/wealthy, new/fresh,
        stable/steady, intense/extreme, available/obtainable, active/lively, good/fine, bad/poor,
        famous/renowned, popular/favored, same/identical, different/distinct, adult/mature, extra/additional,
        old/aged, young/youthful, safe/secure, huge/enormous, correct/right, normal/usual, fertile/fruitful
    """,
    "VERB": """
        affect/influence, make/create/produce, begin/start, stop/halt, grow/develop, collect/gather,
        eat/consume, help/aid/assist, hurt/harm/damage, destroy/ruin, reduce/lessen, use/employ,
        throw/toss, notice/observe, move/travel, push/shove, pull/drag, slide/glide, buy/purchase,
        need/require, keep/retain, carry/transport, release/emit, absorb/soak up, die/perish,
        remove/eliminate, break/crack, mix/blend, show/display, choose/select, seem/appear, fall/drop,
        establish/set up, stay/remain, stick/adhere, melt/liquefy, pollute/contaminate
    """,
}
