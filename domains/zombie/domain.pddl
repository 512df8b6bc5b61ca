; The story of section 3.3 of Lima, Feijó and Furtado (2018), with operators of our own.
(define (domain zombie)
  (:requirements :adl :numeric-fluents)
  (:types person place item - object
          medicine timber - item)
  (:constants
    john anne emma ted oldman - person
    forest home village market sawmill clinic station harbour sea beach reef
    trailhead summit cabin mast - place
    serum - medicine
    planks tabletop - timber
    gun herbs fuel jerrycan tar bamboo net rations food firewood battery - item)
  (:predicates
    (hero ?c - person) (family ?c - person) (frail ?c - person) (has-backstory ?c - person)
    (healthy ?c - person) (infected ?c - person) (dead ?c - person) (escaped ?c - person)
    (at ?c - person ?p - place) (has ?c - person ?i - item) (lies ?i - item ?p - place)
    (asked ?c - person ?i - item) (turned-away ?c - person) (parted-from ?c - person)
    (know-backstory ?listener ?teller - person) (works-on ?dose - medicine ?c - person)
    (path ?from ?to - place) (safe ?p - place) (protected ?p - place) (infested ?p - place)
    (burnt ?p - place)
    (armed) (packed) (house-lost) (windows-shut) (horde-seen) (siege-over) (knows-recipe)
    (doctor-free) (shots-heard) (pump-dry) (boat-ready) (holed) (left-town) (castaway-saved)
    (sheltered) (fed) (famine) (pit-dug) (attack-repelled) (gave-his-life) (bridge-down)
    (came-by-bridge) (cabin-open) (warm) (mast-down) (signal-sent) (radio-silent) (rescued)
    (wintered) (wandering) (pack-lured))
  (:functions (openness) (agreeableness) (neuroticism)
              (mean-conscientiousness) (mean-agreeableness) (mean-neuroticism))

  ; Getting about.
  (:action go
    :parameters (?who - person ?from ?to - place)
    :precondition (and (hero ?who) (healthy ?who) (at ?who ?from) (path ?from ?to))
    :effect (and (not (at ?who ?from)) (at ?who ?to)))
  (:action get
    :parameters (?who - person ?thing - item ?here - place)
    :precondition (and (hero ?who) (healthy ?who) (at ?who ?here) (lies ?thing ?here)
                       (not (infested ?here)))
    :effect (and (not (lies ?thing ?here)) (has ?who ?thing)))

  ; People answer by how the player has behaved, and tell their story to suit the player.
  (:action ask
    :parameters (?asker ?owner - person ?thing - item ?here - place)
    :precondition (and (hero ?asker) (healthy ?asker) (healthy ?owner) (not (hero ?owner))
                       (at ?asker ?here) (at ?owner ?here) (has ?owner ?thing)
                       (not (turned-away ?owner)))
    :effect (asked ?owner ?thing))
  (:action give
    :parameters (?owner ?asker - person ?thing - item ?here - place)
    :precondition (and (hero ?asker) (at ?owner ?here) (at ?asker ?here) (healthy ?owner)
                       (healthy ?asker) (has ?owner ?thing) (asked ?owner ?thing)
                       (not (turned-away ?owner)) (>= (mean-agreeableness) 0.5))
    :effect (and (has ?asker ?thing) (not (has ?owner ?thing))))
  (:action not-give
    :parameters (?owner ?asker - person ?thing - item ?here - place)
    :precondition (and (hero ?asker) (at ?owner ?here) (at ?asker ?here) (healthy ?owner)
                       (healthy ?asker) (has ?owner ?thing) (asked ?owner ?thing)
                       (< (mean-agreeableness) 0.5) (< (mean-neuroticism) 0.5))
    :effect (turned-away ?owner))
  (:action kick-out
    :parameters (?owner ?asker - person ?thing - item ?here - place)
    :precondition (and (hero ?asker) (at ?owner ?here) (at ?asker ?here) (healthy ?owner)
                       (healthy ?asker) (has ?owner ?thing) (asked ?owner ?thing)
                       (< (mean-agreeableness) -0.5) (>= (mean-neuroticism) 0.5))
    :effect (turned-away ?owner))

  ; The paper leaves this player without an answer.
  (:action bolt-the-door
    :parameters (?owner ?asker - person ?thing - item ?here - place)
    :precondition (and (hero ?asker) (at ?owner ?here) (at ?asker ?here) (healthy ?owner)
                       (healthy ?asker) (has ?owner ?thing) (asked ?owner ?thing)
                       (>= (mean-agreeableness) -0.5) (< (mean-agreeableness) 0.5)
                       (>= (mean-neuroticism) 0.5))
    :effect (turned-away ?owner))
  (:action tell-backstory-detailed
    :parameters (?teller ?listener - person ?here - place)
    :precondition (and (hero ?listener) (at ?teller ?here) (at ?listener ?here) (healthy ?teller)
                       (healthy ?listener) (not (= ?teller ?listener)) (has-backstory ?teller)
                       (> (openness) 0.5))
    :effect (know-backstory ?listener ?teller))
  (:action tell-backstory-short
    :parameters (?teller ?listener - person ?here - place)
    :precondition (and (hero ?listener) (at ?teller ?here) (at ?listener ?here) (healthy ?teller)
                       (healthy ?listener) (not (= ?teller ?listener)) (has-backstory ?teller)
                       (<= (openness) 0.5))
    :effect (know-backstory ?listener ?teller))

  ; The chapters.
  (:action hear-the-news
    :precondition (and (healthy john) (at john forest))
    :effect (and (know-backstory john ted) (armed)))
  (:action face-the-plague
    :precondition (and (healthy john) (at john forest) (know-backstory john ted) (infected anne))
    :effect (and (healthy anne) (not (infected anne)) (protected home)))
  (:action stand-the-siege
    :precondition (and (healthy john) (not (infected anne)) (protected home) (not (escaped john)))
    :effect (siege-over))
  (:action tend-daughter
    :precondition (and (healthy john) (infected emma))
    :effect (and (healthy emma) (not (infected emma))))
  (:action leave-town
    :precondition (and (healthy john) (not (infected anne)) (not (infected emma))
                       (or (siege-over) (escaped john)) (not (left-town)))
    :effect (and (left-town) (at john beach)))
  (:action settle
    :precondition (and (healthy john) (left-town) (at john beach))
    :effect (and (sheltered) (fed)))
  (:action defend-the-island
    :precondition (and (healthy john) (sheltered) (or (fed) (famine)))
    :effect (attack-repelled))
  (:action winter-over
    :precondition (and (healthy john) (left-town) (at john summit))
    :effect (rescued))
  (:action wander-off
    :precondition (healthy john)
    :effect (wandering))

  ; The first night.
  (:action load-gun
    :precondition (and (healthy john) (has john gun))
    :effect (armed))

  ; The family.
  (:action take
    :parameters (?carer ?patient - person ?from ?to - place)
    :precondition (and (healthy ?carer) (hero ?carer) (infected ?patient) (at ?carer ?from)
                       (at ?patient ?from) (path ?from ?to) (safe ?to))
    :effect (and (not (at ?carer ?from)) (not (at ?patient ?from)) (at ?carer ?to)
                 (at ?patient ?to)))
  (:action save
    :parameters (?carer ?patient - person ?here - place)
    :precondition (and (healthy ?carer) (hero ?carer) (infected ?patient) (at ?carer ?here)
                       (at ?patient ?here) (safe ?here))
    :effect (and (healthy ?patient) (not (infected ?patient))))
  (:action abandon
    :parameters (?carer ?patient - person ?here - place)
    :precondition (and (healthy ?carer) (hero ?carer) (infected ?patient) (at ?carer ?here)
                       (at ?patient ?here) (safe ?here))
    :effect (and (dead ?patient) (not (infected ?patient))))
  (:action protect
    :parameters (?who - person ?here - place)
    :precondition (and (hero ?who) (healthy ?who) (at ?who ?here) (safe ?here) (healthy anne))
    :effect (protected ?here))
  (:action escape
    :parameters (?who - person ?here - place)
    :precondition (and (hero ?who) (healthy ?who) (at ?who ?here) (safe ?here)
                       (not (infected anne)))
    :effect (escaped ?who))
  (:action cure
    :parameters (?carer ?patient - person ?dose - medicine ?here - place)
    :precondition (and (healthy ?carer) (hero ?carer) (infected ?patient) (at ?carer ?here)
                       (at ?patient ?here) (has ?carer ?dose) (works-on ?dose ?patient))
    :effect (and (healthy ?patient) (not (infected ?patient)) (not (has ?carer ?dose))))
  (:action kill
    :parameters (?carer ?patient - person ?here - place)
    :precondition (and (healthy ?carer) (hero ?carer) (infected ?patient) (at ?carer ?here)
                       (at ?patient ?here))
    :effect (and (dead ?patient) (not (infected ?patient))))
  (:action say-farewell
    :parameters (?carer ?patient - person ?here - place)
    :precondition (and (healthy ?carer) (hero ?carer) (infected ?patient) (at ?carer ?here)
                       (at ?patient ?here))
    :effect (parted-from ?patient))
  (:action lock-in
    :parameters (?carer ?patient - person ?here - place)
    :precondition (and (healthy ?carer) (hero ?carer) (infected ?patient) (at ?carer ?here)
                       (at ?patient ?here) (parted-from ?patient))
    :effect (and (dead ?patient) (not (infected ?patient))))
  (:action pack
    :precondition (and (healthy john) (at john home))
    :effect (packed))
  (:action flee
    :precondition (and (healthy john) (at john home) (packed))
    :effect (escaped john))

  ; The house.
  (:action gather-wood
    :precondition (and (healthy john) (at john home))
    :effect (has john planks))
  (:action board-up
    :parameters (?wood - timber)
    :precondition (and (healthy john) (at john home) (has john ?wood))
    :effect (protected home))
  (:action give-up-the-house
    :precondition (and (healthy john) (at john home))
    :effect (house-lost))
  (:action saw-planks
    :precondition (and (healthy john) (at john sawmill) (not (burnt sawmill)))
    :effect (has john planks))
  (:action break-the-table
    :precondition (and (healthy john) (at john home))
    :effect (has john tabletop))
  (:action nail-the-windows
    :parameters (?wood - timber)
    :precondition (and (healthy john) (at john home) (has john ?wood))
    :effect (windows-shut))
  (:action bar-the-door
    :parameters (?wood - timber)
    :precondition (and (healthy john) (at john home) (has john ?wood) (windows-shut))
    :effect (and (protected home) (not (has john ?wood))))
  (:action keep-watch
    :precondition (and (healthy john) (at john home))
    :effect (horde-seen))
  (:action pick-them-off
    :precondition (and (healthy john) (at john home) (horde-seen) (armed)
                       (>= (mean-conscientiousness) 0.5))
    :effect (siege-over))
  (:action fall-back-upstairs
    :precondition (and (healthy john) (at john home) (horde-seen) (healthy emma))
    :effect (and (siege-over) (infected emma) (not (healthy emma))))

  ; The daughter.
  (:action seek-the-doctor
    :precondition (and (healthy john) (infected emma))
    :effect (knows-recipe))
  (:action make-serum
    :precondition (and (healthy john) (knows-recipe) (infected emma))
    :effect (has john serum))
  (:action free-the-doctor
    :precondition (and (healthy john) (at john clinic) (armed))
    :effect (and (doctor-free) (knows-recipe)))
  (:action read-her-notes
    :precondition (and (healthy john) (at john clinic))
    :effect (knows-recipe))
  (:action boil-herbs
    :precondition (and (healthy john) (at john home) (has john herbs) (knows-recipe))
    :effect (and (has john serum) (not (has john herbs))))

  ; The way out.
  (:action fetch-fuel
    :precondition (and (healthy john) (not (holed)))
    :effect (has john fuel))
  (:action mend-the-boat
    :precondition (and (healthy john) (has john fuel) (not (holed)))
    :effect (and (boat-ready) (at john harbour)))
  (:action sail
    :precondition (and (healthy john) (at john harbour) (boat-ready) (has john fuel) (not (holed)))
    :effect (and (left-town) (at john beach)))
  (:action head-for-the-hills
    :precondition (healthy john)
    :effect (and (left-town) (at john summit)))
  (:action clear-the-station
    :precondition (and (healthy john) (at john village) (infested station))
    :effect (not (infested station)))
  (:action shoot-the-pack
    :precondition (and (healthy john) (at john station) (armed))
    :effect (and (not (infested station)) (shots-heard)))
  (:action set-off-a-car-alarm
    :precondition (and (healthy john) (at john market))
    :effect (and (not (infested station)) (pack-lured)))
  (:action pump
    :precondition (and (healthy john) (at john station) (not (infested station)) (not (pump-dry)))
    :effect (and (has john fuel) (pump-dry)))
  (:action pour
    :precondition (and (healthy john) (has john jerrycan))
    :effect (and (has john fuel) (not (has john jerrycan))))
  (:action caulk-the-hull
    :precondition (and (healthy john) (at john harbour) (has john tar) (not (holed)))
    :effect (boat-ready))
  (:action cast-off
    :precondition (and (healthy john) (at john harbour) (boat-ready) (has john fuel) (not (holed)))
    :effect (and (not (at john harbour)) (at john sea) (not (has john fuel)) (left-town)
                 (forall (?c - person) (when (and (family ?c) (healthy ?c)) (and (not (at ?c home)) (at ?c beach))))))
  (:action haul-the-castaway-aboard
    :precondition (and (healthy john) (at john sea))
    :effect (castaway-saved))
  (:action land
    :precondition (and (healthy john) (at john sea))
    :effect (and (not (at john sea)) (at john beach)))
  (:action drive-out
    :precondition (and (healthy john) (at john village))
    :effect (and (not (at john village)) (at john trailhead) (left-town)
                 (forall (?c - person) (when (and (family ?c) (healthy ?c)) (and (not (at ?c home)) (at ?c summit))))))
  (:action cross-the-bridge
    :precondition (and (healthy john) (at john trailhead) (not (bridge-down)))
    :effect (and (not (at john trailhead)) (at john summit) (came-by-bridge)))
  (:action crawl-through-the-mine
    :precondition (and (healthy john) (at john trailhead))
    :effect (and (not (at john trailhead)) (at john summit)))

  ; The island.
  (:action build
    :precondition (and (healthy john) (at john beach))
    :effect (sheltered))
  (:action forage
    :precondition (and (healthy john) (at john beach) (sheltered))
    :effect (fed))
  (:action lash-a-hut
    :precondition (and (healthy john) (at john beach) (has john bamboo))
    :effect (and (sheltered) (not (has john bamboo))))
  (:action fish
    :precondition (and (healthy john) (at john reef) (has john net))
    :effect (has john food))
  (:action unwrap-rations
    :precondition (and (healthy john) (has john rations))
    :effect (and (has john food) (not (has john rations))))
  (:action cook
    :precondition (and (healthy john) (at john beach) (has john food))
    :effect (and (fed) (not (has john food))))
  (:action go-hungry
    :precondition (and (healthy john) (at john beach))
    :effect (and (famine)
                 (forall (?c - person) (when (and (family ?c) (frail ?c)) (and (dead ?c) (not (healthy ?c)))))))
  (:action dig-a-pit
    :precondition (and (healthy john) (at john beach))
    :effect (pit-dug))
  (:action spring-the-trap
    :precondition (and (healthy john) (at john beach) (pit-dug) (or (fed) (armed)))
    :effect (attack-repelled))
  (:action draw-them-into-the-sea
    :precondition (and (healthy john) (at john beach))
    :effect (and (dead john) (not (healthy john)) (gave-his-life)))

  ; The mountain.
  (:action seek-shelter
    :precondition (and (healthy john) (at john summit))
    :effect (warm))
  (:action call-for-help
    :precondition (and (healthy john) (warm))
    :effect (signal-sent))
  (:action break-in
    :precondition (and (healthy john) (at john cabin))
    :effect (cabin-open))
  (:action light-the-stove
    :precondition (and (healthy john) (at john cabin) (cabin-open) (has john firewood))
    :effect (warm))
  (:action wire-the-radio
    :precondition (and (healthy john) (at john mast) (has john battery) (not (mast-down)))
    :effect (signal-sent))
  (:action stop-listening
    :precondition (and (healthy john) (at john cabin))
    :effect (radio-silent))
  (:action meet-the-helicopter
    :precondition (and (healthy john) (at john summit) (signal-sent))
    :effect (rescued))
  (:action wait-for-spring
    :precondition (and (healthy john) (at john cabin) (warm))
    :effect (wintered))

  ; Mishaps.
  (:action break-bottle
    :parameters (?who - person ?dose - medicine)
    :precondition (and (hero ?who) (has ?who ?dose))
    :effect (not (has ?who ?dose)))
  (:action succumb
    :parameters (?patient - person)
    :precondition (and (infected ?patient) (at ?patient home))
    :effect (and (dead ?patient) (not (infected ?patient))))
  (:action old-man-dies
    :precondition (and (healthy oldman) (at john market) (infected anne))
    :effect (and (dead oldman) (not (healthy oldman))))
  (:action sawmill-burns
    :precondition (and (at john sawmill) (not (burnt sawmill)))
    :effect (burnt sawmill))
  (:action gun-jams
    :precondition (and (armed) (horde-seen) (not (siege-over)))
    :effect (not (armed)))
  (:action spill-fuel
    :precondition (and (has john fuel) (not (left-town)))
    :effect (not (has john fuel)))
  (:action boat-is-holed
    :precondition (and (at john harbour) (not (holed)))
    :effect (holed))
  (:action john-is-overrun
    :precondition (and (healthy john) (at john station) (infested station))
    :effect (and (dead john) (not (healthy john))))
  (:action net-tears
    :precondition (and (has john net) (not (fed)))
    :effect (not (has john net)))
  (:action bridge-falls
    :precondition (and (at john trailhead) (not (bridge-down)))
    :effect (bridge-down))
  (:action mast-falls
    :precondition (and (at john mast) (not (mast-down)) (not (signal-sent)))
    :effect (mast-down)))
