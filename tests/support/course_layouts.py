"""More made-up course pages for test_course_pages.py: by kind of layout, the markup and the facts that it states."""

MORE_LAYOUTS = {
    "a box of key facts": (
        "<div class=kf><div><span class=l>Duration</span><span>12 months full time<br>24 months part "
        "time</span></div><div><span class=l>Start date</span><span>Sep 2027</span></div><div><span "
        "class=l>UK fees</span><span>£12,750 (Total)</span></div><div><span class=l>International "
        "fees</span><span>£29,250 (Total)</span></div></div>",
        {
            "duration": "12 months full time; 24 months part time",
            "fee": "UK: £12,750 (Total); International: £29,250 (Total)",
            "intake": "Sep 2027",
            "study_mode": "full time, part time",
        },
    ),
    "audience and mode in each term": (
        "<h2>Fees and funding</h2><dl><dt>Home: full-time</dt><dd>£15,100 per year</dd><dt>Home: "
        "part-time (two years)</dt><dd>£7,550 per year</dd><dt>Overseas: full-time</dt><dd>£32,500 per "
        "year</dd></dl><p>Fees are subject to an annual review.</p><h3>Alumni discount</h3><p>Graduates "
        "get £2,000 off.</p>",
        {
            "fee": "Home full-time: £15,100 per year; Home part-time: £7,550 per year; Overseas full-time: £32,500 "
            "per year"
        },
    ),
    "a hidden panel for one audience": (
        "<div data-student-type=domestic><div><h5>Duration</h5><p>2 years full-time or part-time "
        "equivalent</p></div><div><h5>Fees</h5><p>CSP $9,314 per year (2027)</p></div><div><h5>"
        "Intakes</h5><p>February, July</p></div><div><h5>Campus</h5><ul><li>Clayton<li>Online</ul></div>"
        '</div><div data-student-type=international style="display:none"><div><h5>Duration</h5><p>2 years '
        "full-time</p></div><div><h5>Indicative annual fee</h5><p>A$49,500</p></div><div><h5>Intakes</h5>"
        "<p>February, July</p></div></div>",
        {
            "campus": "Clayton; Online",
            "duration": "Domestic: 2 years full-time or part-time equivalent; International: 2 years full-time",
            "fee": "CSP: $9,314 per year (2027); International: A$49,500 per year",
            "intake": "February, July",
            "study_mode": "full-time, part-time",
        },
    ),
    "figures over their captions": (
        "<div class=stats><div><p class=n>30</p><p>Credit hours</p></div><div><p class=n>18 months</p><p>"
        "Time to complete</p></div><div><p class=n>$850</p><p>Cost per credit</p></div><div><p class=n>"
        "100% Online</p><p>Format</p></div><div><p class=n>Aug 24, 2027</p><p>Next start date</p></div>"
        "</div>",
        {"duration": "18 months", "fee": "$850 per credit", "intake": "Aug 24, 2027", "study_mode": "100% Online"},
    ),
    "values before their labels": (
        "<ul class=facts><li><strong>2 years</strong> <span>Duration</span></li><li><strong>Dubai</strong>"
        " <span>Location</span></li><li><strong>September</strong> <span>Intake</span></li></ul>",
        {"campus": "Dubai", "duration": "2 years", "intake": "September"},
    ),
    "two years of fees": (
        "<h2>Tuition fees</h2><h3>2026/27</h3><p>Home: £9,000</p><p>International: £20,000</p><h3>"
        "2027/28</h3><p>Home: £9,500</p><p>International: £21,000</p>",
        {
            "fee": "Home: £9,000 (2026/27); International: £20,000 (2026/27); Home: £9,500 (2027/28); International: "
            "£21,000 (2027/28)"
        },
    ),
    "a colon in a cell of its own": (
        "<table><tr><td>Duration</td><td>:</td><td>4 Years (8 Semesters)</td></tr><tr><td>Intake</td><td>"
        ":</td><td>60</td></tr><tr><td>Mode</td><td>:</td><td>Full Time</td></tr><tr><td>Tuition Fee</td>"
        "<td>:</td><td>Rs. 1,20,000/- per annum</td></tr></table>",
        {"duration": "4 Years (8 Semesters)", "fee": "Rs. 1,20,000/- per annum", "study_mode": "Full Time"},
    ),
    "audiences as rows": (
        "<ul><li><span>Language of instruction</span><span>English</span><li><span>Duration</span><span>"
        "24 months (120 ECTS)</span><li><span>Start</span><span>September</span><li><span>Mode</span>"
        "<span>Full-time</span></ul><h2>Tuition fee</h2><table><tr><th>Nationality<th>Year<th>Fee<th>"
        "Programme form</tr><tr><td>EU/EEA<td>2027-2028<td>€ 2601<td>full-time</tr><tr><td>non-EU/EEA<td>"
        "2027-2028<td>€ 24200<td>full-time</tr></table>",
        {
            "duration": "24 months (120 ECTS)",
            "fee": "EU/EEA: € 2601 (2027-2028); Non-EU/EEA: € 24200 (2027-2028)",
            "intake": "September",
            "study_mode": "Full-time",
        },
    ),
    "an instalment beside the total": (
        "<dl><dt>Pace of study<dd>100%<dt>Study location<dd>Uppsala<dt>Study period<dd>30 August 2027–3 "
        "June 2029<dt>First tuition fee instalment<dd>SEK 72,500<dt>Total tuition fee<dd>SEK 290,000<dt>"
        "Application fee<dd>SEK 900</dl>",
        {"intake": "30 August 2027", "campus": "Uppsala", "fee": "SEK 290,000 in total"},
    ),
    "French": (
        "<ul><li><b>Durée de la formation :</b> 2 ans</li><li><b>Lieu(x) d'enseignement :</b> Lyon</li>"
        "<li><b>Rentrée :</b> septembre 2027</li><li><b>Frais de scolarité :</b> 9 500 € par an</li><li>"
        "<b>Frais de dossier :</b> 90 €</li></ul>",
        {"campus": "Lyon", "duration": "2 ans", "fee": "9 500 € par an", "intake": "septembre 2027"},
    ),
    "icons with titles": (
        '<div><div><img alt="Duration" src=a.svg><span>3 years</span></div><div><svg '
        'aria-label="Location"></svg><span>Leeds</span></div><div class="course-start"><span>September '
        "2027</span></div></div>",
        {"campus": "Leeds", "duration": "3 years", "intake": "September 2027"},
    ),
    "tuition among other costs": (
        "<h2>Tuition and fees</h2><table><thead><tr><th>Fees<th>Canadian Citizen / Permanent Resident<th>"
        "International</thead><tr><td>Application Fee<td>$116.25<td>$168.25<tr><td>Tuition per year<td>"
        "$5,514.48<td>$9,688.02<tr><td>Student Fees (yearly)<td>$1,144.10<td>$1,144.10<tr><td>Costs of "
        "living<td>$20,000<td>$20,000</table>",
        {"fee": "Canadian Citizen / Permanent Resident: $5,514.48 per year; International: $9,688.02 per year"},
    ),
    "one line of facts": (
        "<p>Full-time: 1 year | Part-time: 2 years | September 2027 entry | Main campus, Hull</p>",
        {
            "campus": "Main campus, Hull",
            "duration": "Full-time: 1 year; Part-time: 2 years",
            "intake": "September 2027",
            "study_mode": "Full-time, Part-time",
        },
    ),
    "a mode that is not offered": (
        "<table><tr><th>Full-time<td>1 year<tr><th>Part-time<td>Not available</table><p>Study mode: Full-time</p>",
        {"duration": "1 year full-time", "study_mode": "Full-time"},
    ),
    "a subject called International": (
        "<h2>International Optics in practice</h2><p>Tuition fee: £9,500</p><h2>International "
        "students</h2><p>You need IELTS 6.5 and £1,334 per month for your visa.</p>",
        {"fee": "£9,500"},
    ),
    "intakes beside deadlines": (
        "<h2>Key dates</h2><table><tr><th>Intake<th>Application deadline<th>Classes begin<tr><td>Fall "
        "2027<td>1 March 2027<td>25 August 2027<tr><td>Spring 2028<td>1 October 2027<td>12 January "
        "2028</table>",
        {"intake": "Fall 2027; Spring 2028"},
    ),
    "audiences as headings": (
        "<div class=tab><h2>Tuition Fees</h2><h3>UK:</h3><p><strong>Full time</strong>: £16,950 per year "
        "(2027/28)</p><p><strong>Part time</strong>: £8,475 per year (2027/28)</p><h3>International:</h3>"
        "<p><strong>Full time</strong>: £35,800 per year (2027/28)</p><p>These tuition fees may be "
        "subject to additional increases.</p><h3>Deposit</h3><p>The UK deposit is £500.</p><p>"
        "International: £2,000</p></div>",
        {
            "fee": "UK Full time: £16,950 per year (2027/28); UK Part time: £8,475 per year (2027/28); International "
            "Full time: £35,800 per year (2027/28)"
        },
    ),
    "awards, audiences and modes": (
        "<h2>Fees &amp; funding</h2><h3>Tuition fees for 2027-28</h3><h4>MSc</h4><p>UK</p><ul><li>"
        "Full-time fee: £12,960</li><li>Part-time fee: £1,440 per 20 credits</li></ul><p>International "
        "&amp; EU</p><ul><li>Full-time fee: £31,860</li></ul><h4>Deposits</h4><p>International and EU "
        "applicants are required to pay a deposit of £2000.</p><h4>Additional fees</h4><ul><li>Fee for "
        "re-assessment of a dissertation: £370</li></ul>",
        {
            "fee": "UK MSc Full-time: £12,960 (2027-28); UK MSc Part-time: £1,440 per 20 credits (2027-28); "
            "International & EU MSc Full-time: £31,860 (2027-28)"
        },
    ),
    "a currency in the heading": (
        '<ul class="nav nav-tabs"><li><a data-toggle=tab href=#home>Overview</a><li><a data-toggle=tab '
        'href=#menu1>Fees</a></ul><div class=tab-content><div id=home class="tab-pane"><p>Duration: 2 '
        "Years</p><p>Medium: English</p></div><div id=menu1 class=tab-pane><table><tr><td>Particulars<td>"
        "Amount (NPR)<tr><td>Admission Fee<td>25,000<tr><td>Tuition Fee (per semester)<td>90,000<tr><td>"
        "Library Fee<td>5,000</table></div></div>",
        {"duration": "2 Years", "fee": "NPR 90,000 per semester"},
    ),
    "a table made of boxes": (
        "<div class=grid><div class=head><div>Start date</div><div>Duration</div><div>Campus</div></div>"
        "<div class=row><div>September 2027</div><div>1 year</div><div>Hull</div></div></div>",
        {"campus": "Hull", "duration": "1 year", "intake": "September 2027"},
    ),
    "dashes for colons": (
        "<ul><li>Duration - 2 years</li><li>Mode of study – Part-time</li><li>Fees - £4,000 per year</li>"
        "<li>Location – City Campus</li></ul>",
        {"campus": "City Campus", "duration": "2 years", "fee": "£4,000 per year", "study_mode": "Part-time"},
    ),
    "Slovak": (
        "<table><tr><th>Stupeň štúdia<td>2.<tr><th>Forma štúdia<td>denná<tr><th>Štandardná dĺžka "
        "štúdia<td>2 roky<tr><th>Miesto štúdia<td>Košice</table>",
        {"campus": "Košice", "duration": "2 roky", "study_mode": "denná"},
    ),
    "a form and an event": (
        "<p>Learn about light.</p><form><h3>Request info</h3><label>Start date</label><select><option>May "
        "2027</select><label><input type=radio>Full-time</label><label><input type=radio>Part-time</label>"
        "</form><div><h3>Upcoming webinar</h3><p>Location: Zoom</p><p>Start: 4 May 2027</p><p>Duration: 1 "
        "day</p></div>",
        {},
    ),
    "a class profile": (
        "<h2>Class profile</h2><div><div><b>5 years</b><p>Average work experience</p></div><div><b>40%</b>"
        "<p>International students</p></div><div><b>$120,000</b><p>Average starting pay</p></div></div>",
        {},
    ),
    "a discount under the fee": (
        "<div><h4>Programme fee</h4><p>€24,000</p><p>Early bird: €21,000</p></div><div><h4>Next "
        "intake</h4><p>October 2027</p><p>Applications close 1 August</p></div>",
        {"fee": "€24,000", "intake": "October 2027"},
    ),
    "a box for each option": (
        "<div class=opt><h3>September 2027 - Full-time</h3><p>Duration: 1 year</p><p>Location: Hull</p>"
        "</div><div class=opt><h3>January 2028 - Part-time</h3><p>Duration: 2 years</p><p>Location: "
        "York</p></div>",
        {
            "campus": "Hull; York",
            "duration": "Full-time: 1 year; Part-time: 2 years",
            "intake": "September 2027; January 2028",
            "study_mode": "Full-time, Part-time",
        },
    ),
    "tabs made of radio buttons": (
        "<h2>Fees</h2><div class=tabs><input type=radio id=t1><label for=t1>UK students</label><div "
        "class=p><p>£9,535 per year</p></div><input type=radio id=t2><label for=t2>International "
        "students</label><div class=p><p>£17,000 per year</p></div></div>",
        {"fee": "UK: £9,535 per year; International: £17,000 per year"},
    ),
    "a fee for each year": (
        "<div class=box><div class=item><img src=a.png><h6>Duration</h6><span>4 Years</span></div><div "
        "class=item><h6>Eligibility</h6><span>10+2 with 50%</span></div><div class=item><h6>Intake</h6>"
        "<span>120 seats</span></div></div><h3>Fee Structure</h3><table><tr><th>1st Year<th>2nd Year<th>"
        "3rd Year<tr><td>₹ 1,80,000<td>₹ 1,85,000<td>₹ 1,90,000</table><h3>Hostel Fee</h3><p>₹ 90,000</p>"
        "<h3>Highest package</h3><p>₹ 42,00,000</p>",
        {"duration": "4 Years", "fee": "₹ 1,80,000 (1st year); ₹ 1,85,000 (2nd year); ₹ 1,90,000 (3rd year)"},
    ),
    "lines under bold labels": (
        "<div><h3>Quick facts</h3><p><b>Level:</b> 9<br><b>Points:</b> 180<br><b>Duration:</b> 1.5 years "
        "full-time / 3 years part-time<br><b>Campus:</b> City<br><b>Starts:</b> 1 March 2027<br>12 July "
        "2027</p></div><h2>Fees</h2><p><b>Domestic</b></p><p>$11,500 (for 120 points)</p><p><b>"
        "International</b></p><p>$44,000 (for 120 points)</p>",
        {
            "campus": "City",
            "duration": "1.5 years full-time / 3 years part-time",
            "fee": "Domestic: $11,500 (for 120 points); International: $44,000 (for 120 points)",
            "intake": "1 March 2027; 12 July 2027",
            "study_mode": "full-time, part-time",
        },
    ),
    "a sentence in a catalogue": (
        "<p>The Master of Science requires 30 credit hours and can be completed in two years of full-time "
        "study. Students must finish all requirements within six years.</p><h2>Plan of study</h2><table>"
        "<tr><th colspan=2>Year 1<tr><th>Fall<th>Credits<tr><td>OPT 501<td>3<tr><th>Spring<th>"
        "Credits</table>",
        {"duration": "two years of full-time", "study_mode": "full-time"},
    ),
    "other courses in a sidebar": (
        "<p>Duration: 1 year</p><aside><h3>Explore our programmes</h3><ul><li><a href=/x>MBA</a><span>"
        "Fee: £30,000</span><span>Starts: January 2028</span><li><a href=/y>MA Film</a><span>Fee: "
        "£12,000</span></ul></aside>",
        {"duration": "1 year"},
    ),
    "a card that is a link": (
        "<p>All about light.</p><section><a class=card href=/x><h3>Laser Physics</h3><dl><dt>Duration<dd>"
        "3 years<dt>Location<dd>York</dl></a></section>",
        {},
    ),
    "a JavaScript object": (
        "<div id=root></div><script>window.__STATE__ = {page:{course:{name:'NAME',duration:'2 "
        "years',campuses:['Hull','York'],intakes:[{label:'February "
        "2028'}],internationalFee:'$41,000',domesticFee:'$9,000'}}};</script>",
        {
            "campus": "Hull; York",
            "duration": "2 years",
            "fee": "International: $41,000; Domestic: $9,000",
            "intake": "February 2028",
        },
    ),
    "a total of all costs": (
        "<h2>Tuition &amp; Fees</h2><table><tr><th><th>Resident<th>Non-Resident<tr><th>Tuition<td>"
        "$12,000<td>$31,000<tr><th>Room and board<td>$14,000<td>$14,000<tr><th>Books<td>$1,200<td>"
        "$1,200<tr><th>Total<td>$27,200<td>$46,200</table>",
        {"fee": "Resident: $12,000; Non-Resident: $31,000"},
    ),
    "a page builder's footer, and a student's words": (
        "<div class=testimonial-item><p>It is a two-year, part-time course.</p></div>"
        "<div class=elementor-location-footer><h4>Location</h4><p>Ring Road</p></div>"
        "<div><h4>Campuses</h4><a href=/a>Hull</a>, <a href=/b>York</a><p><a href=/c>Jobs</a></p><p>© 2027</p></div>",
        {},
    ),
    "the facts of an event, a payment and an office": (
        "<div><h2>Events</h2><div><h3>Welcome party</h3><p>Start date: 5 May 2027</p></div></div>"
        "<div><h2>Study abroad</h2><p>Cost: $14,000</p></div>"
        "<div><h2>Payment</h2><p>Mode: Online</p></div>"
        "<div><div><h4>Location</h4><p>Hull</p></div><div><h4>Phone</h4><p>0100</p></div></div>",
        {},
    ),
    "a slogan and a boast": (
        "<div><h3>10 Years</h3><p>of excellence</p></div><h2>Location</h2><p>Study in the heart of the city</p>",
        {},
    ),
    "closed sections": (
        "<div><h2><button aria-expanded=false>Campus</button></h2><div class=collapse>Hull</div></div>"
        "<div><h2><button aria-expanded=false>School fees</button></h2><div class=collapse>KSh 85,000</div></div>",
        {"campus": "Hull", "fee": "KSh 85,000"},
    ),
    "spans with no space between them": (
        "<div><span>Full program fee</span><span>INR 1,35,000</span></div>",
        {"fee": "INR 1,35,000 in total"},
    ),
    "a figure apart from its unit, and a label with brackets": (
        "<div><div>24</div><div>Months</div></div><div><b>Intake(s)</b><div>May 2027</div></div>",
        {"duration": "24 Months", "intake": "May 2027"},
    ),
    "a value in the same type as its label": (
        "<div><h4>Maximum duration</h4><h4>6 years</h4></div>"
        "<div><h4>Duration</h4><h4>3 years (max 6 years)</h4></div>",
        {"duration": "3 years"},
    ),
    "a deadline and a last day after the start": (
        "<h3>Intakes</h3><p>6 May 2027 to 9 June 2028</p><p>Application deadline</p><p>1 March 2027</p>",
        {"intake": "6 May 2027"},
    ),
    "every course's fee in one table": (
        "<h2>Fees</h2><table><tr><th>Course<th>Annual fee<tr><td>MBA<td>£30,000<tr><td>NAME<td>£9,500</table>",
        {"fee": "£9,500 per year"},
    ),
    "audiences in other words": (
        "<h2>Fees</h2><table><tr><td>If you are a UK student<td>£9,500"
        "<tr><td>International (Band 2)<td>£21,000</table>",
        {"fee": "UK: £9,500; International: £21,000"},
    ),
    "a label for a mode, with no length beside it": (
        "<table><tr><td>Duration (part time)<td><tr><td>Duration (full time)<td>2 years</table>",
        {"duration": "2 years full-time", "study_mode": "full time"},
    ),
    "modes that are ticked or not": (
        "<table><tr><td><th>Full-time<th>Part-time<tr><th>MSc<td>Y<td>N</table>",
        {"study_mode": "Full-time"},
    ),
    "a year of entry, and no fee to pay": (
        "<dl><dt>Year of entry<dd>2027<dt>Tuition fee<dd>Free</dl><p>Available at Hull</p>",
        {"intake": "2027", "fee": "Free", "campus": "Hull"},
    ),
    "a cost for each module": (
        "<p>Indicative cost: $2,400</p>" + "".join(f"<h3>Optics {n}</h3><p>Cost: ${100 + n}</p>" for n in range(12)),
        {"fee": "$2,400"},
    ),
    "the parts of a length": (
        "<p>Length: 78 weeks (60 weeks of classes + 18 weeks off)</p>",
        {"duration": "78 weeks"},
    ),
    "a statement far down the page": (
        "<p>Applications are now open for May 2027.</p>"
        + "<p>Light bends.</p>" * 40
        + "<p>This is a two-year degree.</p>",
        {"duration": "two-year", "intake": "May 2027"},
    ),
}
