import pytest
import wugd
from wugd import Source


@pytest.mark.parametrize(
    "text",
    [
        "b l\t1.5\nb n\t-2\n",
        "b l\t 1.5\tgood\t1\nb n\t -2\tbad\t2\n",
        "b l\t1.5\nb n\t-2\nTotal\t-0.5\n",
        "onset,data\nb l,1.5\nb n,-2\n",
        "Wug ratings\n\nWORD;Rating;RT\nb l;1,5;300\n;;\nb n;-2;400\n",
        "participant,trial,wug,likert_rating,age\np1,1,b l,1.5,20\np1,2,b n,-2,20\n",
        '"",item,stem,response\n1,7,b l,1.5\n2,8,b n,-2\n',
        "word;rating\nb d;NA\nb l;1,5\nb w;\nb n;-2\n",
        "b d\tNA\nb l\t1.5\nb n\t-2\n",
    ],
)
def test_ratings_as_people_save_them(text):
    read = wugd.read_ratings(Source(text))
    assert (read.items, read.ratings, read.outputs) == (["b l", "b n"], [1.5, -2], None)
    assert bool(read.notes) == ("NA" in text)


def test_named_columns_and_missed_trials():
    table = Source("who,stem,nek,nak,picked\n1,hid,2,7,nak\n1,viz,6,,\n2,hid,5,1,na\n")
    rated = wugd.read_ratings(table, rating="NAK", versus="nek", group="who")
    assert (rated.ratings, rated.groups, rated.lines) == ([5, -4], ["1", "2"], [2, 4])
    chosen = wugd.read_choices(table, choice="picked")
    assert (chosen.outputs, chosen.notes) == (["nak", "na"], ["Left out 1 row with no choice."])


def test_a_group_is_one_however_it_was_typed():
    table = Source("stem,choice,cell\na,x,dark\nb,x,Dark\nc,x,dark.\nd,x,dark\ne,x,p\nf,x,P\n")
    read = wugd.read_choices(table, group="cell")
    assert read.groups == [*["dark"] * 4, "p", "P"]
    assert read.notes == ["Read 'Dark' as 'dark' and 'dark.' as 'dark'."]


@pytest.mark.parametrize("header", ["cell,input,rating", "cell,nonce,rating"])
def test_the_groups_are_not_taken_for_the_items(header):
    items = ["1", "2"] if "input" in header else ["bl", "bn"]
    table = Source("\n".join([header, *(f"a,{item},5" for item in items)]))
    assert wugd.read_ratings(table, group="cell").items == items


def test_only_some_rows():
    rows = ["a,x,item,TRUE", "b,y,filler,TRUE", "c,z,item,FALSE", "d,w,check,TRUE"]
    exported = Source("\n".join(["input,choice,kind,passed_checks", *rows]))
    assert wugd.read_choices(exported).items == ["a"]
    chosen = wugd.read_choices(exported, where={"Kind": "Item"})
    assert (chosen.items, chosen.notes) == (["a", "c"], ["Left out 2 rows without Kind=Item."])


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("stem,a,b\nx,1,2\n", {}, "name the column of ratings with --rating; its headings are"),
        ("stem,rating\nx,1\n", {"group": "who"}, "group: no column is headed 'who'"),
        ("stem,rating\nx,1\ny,2\nz,high\n", {}, "line 4.*'high'"),
        ("stem,rating\nx,1\nw,NA\ny,2\nz,high\n", {}, "line 5.*'high'"),
        ("stem,rating\nx,1\n,2\n", {}, "line 3.*no item"),
        ("stem,rating\nx,1\ny,2,5\n", {}, "line 3.*no heading"),
        ("stem,rating\nx,\n", {"rating": "rating"}, "no row has a rating"),
        ("x\tabout 1.5\ny\t2\nz\t3\n", {}, "line 1.*not a number"),
        ("a\nb\n", {}, "one column"),
    ],
)
def test_faults(text, options, message):
    with pytest.raises(wugd.InvalidInput, match=message):
        wugd.read_ratings(Source(text), **options)


@pytest.mark.parametrize(
    ("name", "count", "first"),
    [
        ("phonotactics-english/GBS-Skile__scholes.tsv", 66, ("P L", 28)),
        (
            "phonotactics-english/hutengdai__Daland_etal_2011__AverageScores.csv",
            96,
            ("BLEEGIFF", 3.8),
        ),
        ("wug/kuzum99__turkish_testing.txt", 72, ("b a n ɯ k", 0.916666666666667)),
    ],
)
def test_public_ratings(public_data, name, count, first):
    read = wugd.read_ratings(public_data / name)
    assert (len(read.items), (read.items[0], read.ratings[0])) == (count, first)
