# Cases for messy_text.py, by language and kind of error. All are model-written and model-labelled.
#
# ¶ stands where a sentence ends, and at no other place may one end. Braces hold what must be one
# word: {wept|weep} also gives its lemma, {🙂|SYM} its UPOS, and {del=de el} the words of a token.
en:
  quotation marks:
    - "{‘}{Nobody} rang the bell{,}{’} said the maid."
    - "He wrote {‘}{urgent}{’} on the lid.¶ Then he sealed it."
    - "The sign read, ‘Keep off the {grass}{.}{’}¶ We kept off it."
    - "{'}{Take} the lantern{,}{'} she said, 'and {don't=do n't} run.'"
    - "She shouted, {«}{Wait} for {me}{!}{»}¶ The tram had gone."
    - "“It is late.”¶ “It is not.”"
  speech tags:
    - "“Is the ferry late?” he wondered."
    - '"Look out!" Agnes cried.'
    - "‘Why not?’ I asked, rather crossly."
    - "The porter muttered: “Nobody tells me anything.”"
    - "“Is the ferry late?”¶ Nobody knew."
    - "“Who took the key?”¶ John shook his head."
    - "She asked, “Where is the station?”¶ Tom pointed north."
    - "“Are you sure?” Uncle Hugh asked."
    - "Alas! the ferry had gone."
    - "“But I—”¶ The door slammed."
  handles and hashtags:
    - "Thanks {@rail_help24} for the refund"
    - "{@marta} did you see {#Eclipse2026} last night?"
    - "{#sun}{#sea} with {@ann_b}{/}{@joe}"
    - "The {#throwback} photos are from {@BBCArchive}."
  names with digits:
    - "Both {TP53} and {Sox9} bind it in {HEK293} cells."
    - "The {A320} was grounded during {COVID-19}."
    - "Convert the {MP3} files with {Python3}."
  plural acronyms:
    - "Two {NGOs} sold their {SUVs}."
    - "These {mRNAs} were copied into {cDNA}."
  emphasis:
    - "I {_}{did}{_} lock it."
    - "This is {**}very {important}{**}, so read it."
    - "Call {`}{os.path.join}{`} on both."
    - "{*}{Mind} the {gap}{.}{*}¶ The doors close quickly."
  layout:
    - "* two onions¶\n* a pinch of salt¶\n* some butter"
    - "To reset it:¶\n1. Unplug the router¶\n2. Wait a minute¶\n3. Plug it in"
    - "(b) The tenant pays for water."
    - "1) Open the valve¶ 2) Light the burner"
    - "### Known problems¶\nthe cache is never cleared."
    - "Bob wrote:¶\n> Can you come?¶\n> It is at five."
    - "He said that he would\ncome to New\nYork in May."
    - "Chapter Two¶\nHarriet left at dawn."
    - "Materials and Methods¶\nSeedlings were grown in sand for six weeks."
    - "Late that autumn the whole family moved to a farm outside\nYork, where they stayed until the war was over, and where\nI was born."
  footnote marks:
    - "The bridge fell in a storm.[7][8]¶ It was never rebuilt."
    - "The bridge fell in a {storm}.²¶ It was never rebuilt."
    - "He called it “a folly.”[note 2]¶ Others agreed."
  abbreviations:
    - "The case of Ames {v.} Whitlock was cited."
    - "Okafor et {al.} found no effect."
    - "It weighs {approx.} 40 tons."
    - "We wrote to {Mlle.} Aubert and {Sgt.} Boyle."
    - "We flew to {Minsk}.¶ Olga met us."
    - "It was incubated for 2 {h}.¶ Taq was then added."
    - "They work for Lund and Co.¶ It pays well."
  single capitals:
    - "The answer is option {C}.¶ The others are wrong."
    - "The prize went to Walter {C.} Hobbs."
    - "{Oh}{.}"
  lemmas:
    - "She {knelt|kneel} and {swept|sweep} the floor."
    - "The {geese|goose} had {fled|flee}."
    - "I gave {her|she} the {knives|knife}."
  emoji:
    - "The cake was great {🎂|SYM}{🎉|SYM}"
    - "So good! 😍¶ Going again tomorrow."
    - "See you soon {👋🏽|SYM}"
  multiword tokens:
    - "We {can't=ca n't} find the {cook's=cook 's} hat."
    - "Both {doctors} and {nurses} came."
    - "He left the two {doctors} alone."
    - "{BRCA1's=BRCA1 's} role was found in the {1990's}."
cy:
  quotation marks: ["Dywedodd {‘}{croeso}{’} wrth y plant."]
  speech tags: ["“Ble mae'r ci?” gofynnodd hi."]
  handles and hashtags: ["Diolch {@S4C} am {#Steddfod2025} eleni."]
  layout: ["- prynu llaeth¶\n- ffonio Mam¶\n- golchi llestri"]
  footnote marks: ["Codwyd y castell yn gynnar.[2]¶ Mae'n adfail heddiw."]
  lemmas: ["Mae {plant|plentyn} yn yr {ardd|gardd}."]
  emoji: ["Diolch yn fawr {🙂|SYM}"]
de:
  quotation marks: ["Er rief: {„}{Komm} {her}{!}{“}¶ Dann ging er.", "Sie nannte es {›}{Unsinn}{‹}."]
  speech tags: ["»Wo ist der Schlüssel?« fragte sie.", "»Warte auf mich!«¶ Sie wartete."]
  names with digits: ["Die {A7} ist für {LKWs} gesperrt."]
  layout: ["Einleitung¶\nDie Studie begann im Mai und dauerte zwei Jahre."]
  lemmas: ["Die {Kinder|Kind} {sangen|singen}."]
  multiword tokens: ["Wir gehen {zum=zu dem} Bahnhof."]
el:
  quotation marks: ["Είπε: {«}{Φεύγω} {τώρα}{.}{»}¶ Η πόρτα έκλεισε."]
  speech tags: ["«Πρόσεχε!» φώναξε ο οδηγός."]
  emphasis: ["Είναι {**}{πολύ}{**} αργά."]
  layout: ["α) Ανοίξτε την πόρτα¶\nβ) Κλείστε το φως"]
  multiword tokens: ["Πάμε {στο=σ το} σπίτι."]
es:
  speech tags: ["—¿Dónde está la llave? —preguntó ella."]
  handles and hashtags: ["Gracias {@ana_88} por el {#Día1}."]
  layout: ["• Lavar el arroz¶\n• Hervir el agua"]
  lemmas: ["Los niños {durmieron|dormir} bien."]
  multiword tokens: ["Vengo {del=de el} mercado."]
fr:
  quotation marks: ["Il a dit : « Je pars demain. »¶ Elle n'a rien répondu."]
  speech tags: ["« Où vas-tu ? » demanda sa mère.", "— Tu viens ? demanda-t-il."]
  emphasis: ["Ce {_}{film}{_} est long."]
  footnote marks: ["La ville fut fondée par les Romains.[3]¶ Elle grandit vite."]
  multiword tokens: ["Il parle {aux=à les} enfants."]
hu:
  quotation marks: ["Ezt mondta: {„}{Holnap} {indulunk}{.}{”}¶ A többiek hallgattak."]
  speech tags: ["– Hol van a kulcs? – kérdezte az anyja."]
  handles and hashtags: ["Köszönjük {@kovacs_anna} a {#Balaton2025} képeket."]
  names with digits: ["A {BRCA2} gént vizsgálták."]
  emphasis: ["Ez {**}{nagyon}{**} fontos."]
  layout: ["Bevezetés¶\nA kutatás két évig tartott.", "1. Mossuk meg a rizst¶\n2. Forraljunk vizet"]
  footnote marks: ["A vár a háborúban elpusztult.[4]¶ Később újjáépítették."]
  lemmas: ["A {lovak|ló} a {házban|ház} vannak."]
  emoji: ["Nagyon szép {😍|SYM}"]
id:
  speech tags: ['"Di mana kuncinya?" tanya ibu.']
  names with digits: ["Harga vitamin {B12} naik menjadi {Rp}{500} per butir."]
  layout: ["Ringkasan¶\nLaba perusahaan naik pada tahun ini."]
  multiword tokens: ["Ia menjual {rumahnya=rumah nya} kemarin."]
ja:
  speech tags: ["「どこへ行くの？」と彼は聞いた。¶彼女は黙った。"]
mt:
  quotation marks: ["Qal {‘}{grazzi}{’} lill-ħabib {ta'} Marija."]
  layout: ["- ixtri l-ħalib¶\n- aħsel il-platti"]
myv:
  quotation marks: ["Сон мерсь: {«}{Мон} {туян}{.}{»}¶ Кенкшесь пекставсь."]
  speech tags: ["— Косо тон? — кевкстизе авазо."]
  layout: ["• кши¶\n• ловсо¶\n• сал"]
ru:
  quotation marks: ["Он сказал: {«}{Я} {ухожу}{.}{»}¶ Дверь закрылась."]
  speech tags: ["«Где ключ?» — спросила она."]
  handles and hashtags: ["Спасибо {@ivan_77} за {#лето2025}."]
  lemmas: ["{Дети|ребенок} {шли|идти} домой."]
ta:
  quotation marks: ["அவர் {‘}{நன்றி}{’} என்று கூறினார்."]
  handles and hashtags: ["இன்று {#சென்னை2025} விழா நடந்தது."]
  layout: ["முன்னுரை¶\nஇந்த ஆய்வு இரண்டு ஆண்டுகள் நடந்தது."]
  footnote marks: ["கோயில் கட்டப்பட்டது.[1]¶ அது இன்றும் உள்ளது."]
vi:
  speech tags: ["“Chìa khóa đâu?” mẹ hỏi."]
  names with digits: ["Chủng {H5N1} lây rất nhanh."]
  layout: ["- mua sữa¶\n- gọi thợ¶\n- tưới cây"]
zh:
  quotation marks: ["他說：{“}我明天走{。}{”}¶大家都很安靜。"]
  layout: ["1、洗米¶\n2、燒水¶\n3、蓋上鍋蓋", "這座城市的歷史可以追溯到很久以前，當時這裡\n只是一個小小的漁村，居民大多靠捕魚為生。"]
